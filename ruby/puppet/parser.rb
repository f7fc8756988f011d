# frozen_string_literal: true

module Puppet
  # What functions and templates see of the compiler.
  module Parser
    Bunraku.autoloads(
      self, 'puppet/parser',
      Files: 'files', Functions: 'functions', Resource: 'resource', Scope: 'scope', TemplateWrapper: 'templatewrapper'
    )
  end
end
