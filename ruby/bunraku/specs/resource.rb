# frozen_string_literal: true

module Bunraku
  module Specs
    # A resource of a spec's catalog.
    class Resource < Puppet::Resource
      SENSITIVE = Puppet::Pops::Types::PSensitiveType::Sensitive
      private_constant :SENSITIVE

      attr_reader :id

      def initialize(catalog, id, type, title, values, location, exported, builtin)
        super(type, title)
        @catalog = catalog
        @id = id
        @file, @line = location
        @exported = exported
        @builtin = builtin
        @parameters = implied_by_title
        values.each { |name, value| take(name.to_sym, value) }
      end

      def called?(name)
        return true if title.to_s == name || class? || [*self[:alias]].include?(name)

        type == 'File' && title == name.sub(%r{/+\z}, '')
      end

      def builtin_type? = @builtin
      def resource_type = (super if @builtin)
      def to_hash = parameters.dup
      def tag_names = catalog.tags_of(id)

      private

      def take(name, value)
        @sensitive_parameters << name if value.is_a?(SENSITIVE)
        @parameters[name] = value.is_a?(SENSITIVE) ? value.unwrap : value
      end
    end
  end
end
