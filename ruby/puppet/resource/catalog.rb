# frozen_string_literal: true

module Puppet
  class Resource
    # A catalog that a module fills and applies by itself, as a run within the run. Bunraku::Agent::Catalog is the one
    # that resources belong to.
    class Catalog
      include Util::Tagging

      class DuplicateResourceError < Puppet::Error
        include ExternalFileError
      end

      attr_accessor :name, :version, :host_config, :retrieval_duration, :from_cache

      def initialize(name = nil, _environment = nil, _code_id = nil)
        @name = name
        @host_config = true
        @members = {}
        yield self if block_given?
      end

      def host_config? = host_config
      def environment_instance = Puppet.lookup(:current_environment)
      def environment = environment_instance.name.to_s
      def resources = @members.values
      def vertices = resources
      def resource(type, title = nil) = @members[Resource.new(type, title).ref]
      def resource_refs = resources.map(&:ref)
      def resource_keys = resource_refs.map { |ref| title_key_for_ref(ref) }
      def title_key_for_ref(ref) = ref.match(/\A(.*?)\[(.*)\]\z/m).captures
      def create_resource(type, attributes) = Puppet::Type.type(type).new(attributes).tap { |made| add_resource(made) }
      def remove_resource(*removed) = removed.each { |resource| @members.delete(resource.ref) }
      def finalize = self
      def to_ral = self
      def clear(*) = @members.clear
      def inspect = '#<catalog>'

      def add_resource(*added)
        added.each do |resource|
          raise DuplicateResourceError, "#{resource.ref} is added twice" if @members.key?(resource.ref)

          @members[resource.ref] = resource
        end
      end

      # The engine makes the resources anew from their attributes.
      def apply(_options = {})
        data = Bunraku::Native.apply_catalog(resources.map { |resource| declaration_of(resource) })
        Transaction.new(self, Transaction::Report.from_data_hash(data)).tap { |done| yield done if block_given? }
      end

      private

      # `provider=` leaves the parameter as it was.
      def own_provider?(resource)
        !Bunraku::Types::Core.type?(resource.type.to_s) && resource.provider.is_a?(Provider) &&
          resource.provider.class.name
      end

      def declaration_of(resource)
        if resource.is_a?(Resource)
          attributes = resource.parameters.to_hash
          sensitive = resource.sensitive_parameters
        else
          attributes = resource.original_parameters.merge(resource.to_hash.slice(:provider, resource.name_var))
          attributes[:provider] = resource.provider.class.name if own_provider?(resource)
          sensitive = resource.parameters_with_value.select(&:sensitive).map(&:name)
        end
        Bunraku::Types.plain([resource.type, resource.title, attributes, sensitive])
      end
    end
  end
end
