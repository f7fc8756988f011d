# frozen_string_literal: true

# Our implementation of the API that Puppet gives to modules. This file is read when Ruby boots, so it holds little
# but autoloads: each part is a file at the path by which modules require it.

require_relative 'bunraku'

# The root of the API.
module Puppet
  Bunraku.autoloads(
    self, 'puppet',
    Error: 'error', ParseError: 'error', DevError: 'error', ResourceError: 'error', ExecutionFailure: 'error',
    ExternalFileError: 'error', ParseErrorWithIssue: 'error', PreformattedError: 'error', MissingCommand: 'error',
    DataBinding: 'error', DataTypes: 'datatypes', FileSystem: 'file_system', Functions: 'functions',
    LookupContext: 'pops/lookup', Module: 'module', Node: 'node', Parser: 'parser', Pops: 'pops',
    Resource: 'resource', Settings: 'settings', Util: 'util'
  )

  # The agent's side.
  Bunraku.autoloads(
    self, 'puppet',
    Type: 'type', Parameter: 'parameter', Property: 'property', Provider: 'provider', ResourceApi: 'resource_api'
  )
end

Bunraku.autoloads(Object, '.', Facter: 'facter', SemanticPuppet: 'semantic_puppet', PSON: 'puppet/external/pson')
