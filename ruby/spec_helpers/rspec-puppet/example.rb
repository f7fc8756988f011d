# frozen_string_literal: true

require 'rspec-puppet/support'
require 'rspec-puppet/matchers'
require 'rspec-puppet/functions'

module RSpec::Puppet
  # For the examples about one catalog.
  module CatalogExampleGroup
    include ManifestMatchers
    include Support

    def catalogue = @catalogue ||= load_catalogue(catalog_kind)
    def exported_resources = -> { load_catalogue(catalog_kind, true) }
  end

  module ClassExampleGroup
    include CatalogExampleGroup

    def catalog_kind = :class
  end

  module DefineExampleGroup
    include CatalogExampleGroup

    def catalog_kind = :define
  end

  module HostExampleGroup
    include CatalogExampleGroup

    def catalog_kind = :host
  end

  module TypeAliasExampleGroup
    include TypeAliasMatchers
    include Support

    def subject = method(:catalogue).to_proc
    def catalogue(value) = load_catalogue(:type_alias, false, test_value: value)
  end

  module TypeExampleGroup
    include TypeMatchers
    include Support

    def subject
      Bunraku::Specs::Compiles.rest(Settings.setup_for(self))
      [::Puppet::Type.type(class_name), title, respond_to?(:params) ? params : {}]
    end
  end

  module ProviderExampleGroup; end

  # A group is of a kind by its `type:`, or without one by its directory.
  module Kinds
    ALL = {
      class: [ClassExampleGroup, 'classes'], define: [DefineExampleGroup, 'defines'],
      host: [HostExampleGroup, 'hosts'], puppet_function: [FunctionExampleGroup, 'functions'],
      type: [TypeExampleGroup, 'types'], type_alias: [TypeAliasExampleGroup, 'type_aliases'],
      provider: [ProviderExampleGroup, 'providers']
    }.freeze

    # Called for each top-level group. A filter on the path would be asked again for each example.
    def self.extended(group)
      return if group.metadata[:type]

      ALL.each_value { |methods, name| group.include(methods) if group.file_path.include?("spec/#{name}") }
    end

    RSpec.configuration.extend(self)
    ALL.each { |type, (methods, _)| RSpec.configuration.include(methods, type:) }
  end
end
