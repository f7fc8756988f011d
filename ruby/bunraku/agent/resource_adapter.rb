# frozen_string_literal: true

module Bunraku
  module Agent
    # What the engine asks of a resource of a Ruby type. Every request comes through `perform`, and gives plain data.
    class ResourceAdapter < EngineHandle
      EDGE_METHODS = Types::Relations::KINDS.to_h { |kind| [kind, :"auto#{kind}"] }.freeze

      class << self
        def adopt(resource)
          adapter = new(nil, resource)
          metaparameters = resource.to_hash.slice(*Puppet::Type.metaparams)
          declared = resource.original_parameters.except(:provider).merge(metaparameters)
          adapter.attach(Native.resource_adopt(adapter, resource.type.to_s, resource.title.to_s, Types.plain(declared),
                                               resource.tag_names, resource.purging?))
        end

        def instances(type) = Secrets.guard { type.instances.map { |resource| Agent.id_of(resource) } }
      end

      def initialize(id, resource = nil)
        super(id)
        @resource = resource
      end

      def attach(id)
        @id = id
        @resource.bunraku_handle = self
        @resource.catalog ||= Agent.catalog
        Agent.remember(id, @resource)
        self
      end

      def perform(request, *arguments) = Secrets.guard { WholeFiles.guard { send(request, *arguments) } }
      def provider_class = @resource.provider&.class

      private

      # The instance is linked before it initializes, since types log and consult the catalog while they do.
      def configure(type, declaration)
        @resource = type.allocate
        attach(id)
        @resource.send(:initialize, declared_resource(type, declaration))
        nil
      rescue Failures::Unresolved
        # The resource will fail, but it keeps its place in the catalog, where others may read it.
        Puppet::Type.instance_method(:initialize).bind_call(@resource, declared_resource(type, declaration))
        raise
      end

      def declared_resource(type, declaration)
        resource = Puppet::Resource.new(type, declaration['title'])
        resource.parameters = declaration['parameters']
        resource.file, resource.line = declaration['location']
        resource.catalog = Agent.catalog
        resource.sensitive_parameters = declaration['sensitive'].map(&:to_sym)
        resource.tag_names = declaration['tags']
        resource.await(declaration['late'].map(&:to_sym)) { |name| late_value(resource, name) }
      end

      def late_value(declared, name)
        value, sensitive = Native.resource_late_value(id, name.to_s)
        declared.sensitive_parameters |= [name] if sensitive
        value
      end

      def get(name)
        name = name.to_sym
        Types.plain(@resource[name]) if @resource.class.validattr?(name)
      end

      def set(name, value, sensitive)
        value.nil? ? @resource.parameter(name) && @resource.delete(name) : @resource[name] = value
        @resource.send(:set_sensitive_parameters, [name.to_sym]) if sensitive
        nil
      end

      def resolve(name)
        @resource.late_attributes&.resolve(name.to_sym)
        nil
      end

      def resolve_all
        @resource.late_attributes&.resolve_all
        nil
      end

      def name = @resource.name.to_s
      def title = @resource.title.to_s
      def key = Types.plain(@resource.uniqueness_key)
      def ancestors = @resource.ancestors.map(&:to_s)
      def provider_name = provider_class&.name&.to_s
      def why_unsuitable = @resource.why_unsuitable.to_s
      def ask(question, *arguments) = @resource.send(question, *arguments) ? true : false
      def responds_to(method) = @resource.respond_to?(method)

      def act(action)
        @resource.send(action)
        nil
      end

      # Whether the write is held. A refresh follows the flush directly, and must find the change on disk.
      def flush
        return act(:flush) if !provider_class.is_a?(Agent::RecordStore) || responds_to(:refresh)

        HeldWrites.allow(@resource) { @resource.flush }
      end

      def generated(hook)
        made = @resource.send(hook) if @resource.respond_to?(hook)
        made.nil? ? [] : [made].flatten.compact.map { |resource| Agent.id_of(resource) }
      end

      # For each of the four kinds, the numbers of the other ends. A type that overrides `autorequire` or its kin may
      # give edges in either direction, or between two other resources.
      def automatic_relations
        ends = EDGE_METHODS.transform_values { [] }
        ends.each_key do |kind|
          edges_of(kind).each do |edge|
            refresh = %i[subscribe notify].include?(kind)
            next unless edge.source && edge.target

            if edge.target.equal?(@resource)
              ends[refresh ? :subscribe : :require] << Agent.id_of(edge.source)
            elsif edge.source.equal?(@resource)
              ends[refresh ? :notify : :before] << Agent.id_of(edge.target)
            else
              Native.catalog_add_edge(Agent.id_of(edge.source), Agent.id_of(edge.target), refresh)
            end
          end
        end
        ends.values
      end

      def edges_of(kind) = @resource.send(EDGE_METHODS[kind], @resource.catalog)

      # Whether the resource exists, then the name of each property and whether it is sensitive.
      def read
        @current = @resource.retrieve_resource.to_hash
        [ask(:present?, @current), *take_properties(@resource.properties)]
      end

      def take_properties(properties)
        @properties = properties.to_h { |property| [property.name.to_s, property] }
        properties.each { |property| Secrets.add(@current[property.name]) if property.sensitive }
        @properties.map { |name, property| [name, property.sensitive ? true : false] }
      end

      def on_property(request, name)
        property = @properties[name]
        send(request, property, @current[property.name])
      end

      def managed(property, _current) = property.should ? true : false
      def current(_property, current) = Types.plain(current)
      def desired(property, _current) = Types.plain(property.should)
      def in_sync(property, current) = property.safe_insync?(current) ? true : false
      def current_text(property, current) = property.is_to_s(current).to_s
      def desired_text(property, _current) = property.should_to_s(property.should).to_s
      def change_text(property, current) = property.change_to_s(current, property.should).to_s
      def event_name(property, _current) = property.event_name.to_s

      def invalidates_refreshes(property, _current)
        property.class.value_collection.match?(property.should)&.invalidate_refreshes ? true : false
      end

      def sync(property, _current)
        property.sync
        nil
      end
    end
  end
end
