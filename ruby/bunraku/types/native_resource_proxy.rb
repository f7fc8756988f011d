# frozen_string_literal: true

module Bunraku
  module Types
    # A native resource as Ruby sees it. It holds no values: each is read from the engine, or written to it.
    module NativeResourceProxy
      # Goes before the methods of an attribute's object.
      module LiveValue
        def value = @resource[name]
        alias should value

        def value=(value)
          @resource[name] = value
        end
        alias should= value=

        def sensitive = Native.resource_sensitive?(@resource.bunraku_handle.id, name.to_s)
      end

      # The same for a property, which the native provider reads, compares and changes.
      module LiveProperty
        def retrieve = @resource.retrieve[name]
        def insync?(_current) = !Native.resource_out_of_sync(@resource.bunraku_handle.id, name.to_s)
        alias safe_insync? insync?
        def sync = Native.resource_sync(@resource.bunraku_handle.id, name.to_s)
        def latest = @resource.provider.latest
      end

      def initialize(declaration)
        declaration = self.class.hash2resource(declaration) unless declaration.is_a?(Puppet::Resource)
        attributes = declaration.to_hash.reject { |key, value| key == name_var && value == declaration.title }
        chosen = attributes.delete(:provider)
        attributes[:provider] = chosen.is_a?(Puppet::Provider) ? chosen.class.name : chosen if chosen
        id = Native.resource_create(type.to_s, declaration.title.to_s, Types.plain(attributes),
                                    Types.plain(declaration.sensitive_parameters))
        stand_for(Agent::EngineHandle.new(id), type.to_s.capitalize, declaration.title)
        Agent.remember(id, self)
      end

      def stand_for(handle, type, title)
        @bunraku_handle = handle
        @title = title
        @type_text = type
      end

      def ref = @ref ||= "#{@type_text}[#{@title}]"
      def catalog = @catalog || Agent.catalog
      def file = Native.resource_origin(@bunraku_handle.id).first
      def line = Native.resource_origin(@bunraku_handle.id).last
      def tag_names = Native.resource_tag_names(@bunraku_handle.id)
      def tag(*names) = names.flatten.each { |name| Native.resource_tag(@bunraku_handle.id, name.to_s) }
      def purging = Native.resource_purging(@bunraku_handle.id)
      def purging? = Native.resource_purging?(@bunraku_handle.id)
      def deleting? = self[:ensure] == :absent
      def noop? = Native.resource_noop(@bunraku_handle.id)

      def [](name)
        name = name.to_sym
        return Native.resource_provider(@bunraku_handle.id)&.to_sym if name == :provider
        return added_attribute(name)&.value if self.class.added_attribute?(name)

        value = Native.resource_get(@bunraku_handle.id, name.to_s)
        return [value].flatten.map { |other| Puppet::Resource.new(other) } if value && Relations::KINDS.include?(name)

        value.nil? && name == name_var ? @title : symbolize(name, value)
      end
      alias value []

      def []=(name, value)
        raise Puppet::Error, "#{type} has no attribute '#{name}'" unless self.class.validattr?(name)

        # Content that a module has put together from Sensitive parts must not show in a diff.
        self[:show_diff] = false if type == :file && name.to_sym == :content && Agent::Secrets.within?(value.to_s)
        Native.resource_set(@bunraku_handle.id, name.to_s, Types.plain(value))
        @added&.delete(name.to_sym)
        @provider = nil if name.to_sym == :provider
      end

      def delete(name) = Native.resource_set(@bunraku_handle.id, name.to_s, nil)
      def should(name) = (self[name] if self.class.validproperty?(name))

      def newattr(name)
        attribute = self.class.attrclass(name.is_a?(Class) ? name.name : name).new(resource: self).extend(LiveValue)
        attribute.is_a?(Puppet::Property) ? attribute.extend(LiveProperty) : attribute
      end

      def parameter(name)
        return added_attribute(name.to_sym) if self.class.added_attribute?(name.to_sym)

        newattr(name.to_sym) if self.class.attrclass(name.to_sym) && !self[name].nil?
      end

      def added_attributes = self.class.added_attribute_names.filter_map { |name| added_attribute(name) }
      def parameters = self.class.attribute_order.to_h { |name| [name, parameter(name)] }.compact
      def parameters_with_value = parameters.values
      def properties = self.class.validproperties.filter_map { |name| parameter(name) }
      def propertydefined?(name) = !parameter(name).nil?
      def to_hash = parameters.transform_values(&:value)
      def original_parameters = Native.resource_declared(@bunraku_handle.id).transform_keys(&:to_sym)
      def managed? = properties.any?
      def finish = nil
      def refresh = Native.resource_refresh(@bunraku_handle.id)

      def to_resource
        retrieve_resource.tap { |state| state[:provider] = self[:provider] if self[:provider] }
      end

      def autorequire(within = nil)
        native = Native.resource_autorequires(@bunraku_handle.id).map { |id| Agent.resource(id) }
        native.map { |other| Puppet::Relationship.new(other, self) } + super
      end

      # Of a file; nil if there is none.
      def stat
        self[:links] == :follow ? File.stat(self[:path]) : File.lstat(self[:path])
      rescue Errno::ENOENT, Errno::ENOTDIR, Errno::EACCES
        nil
      end

      # What `instances` has found reads all of its properties, though it manages none.
      def mark_listed = @listed = true

      def retrieve
        Native.resource_read(@listed ? auditing_twin : @bunraku_handle.id).to_h do |name, value|
          [name.to_sym, value == 'absent' ? :absent : symbolize(name.to_sym, value)]
        end
      end

      def provider
        @provider ||= self[:provider]&.then { |name| (self.class.provider(name) || self.class.provide(name)).new(self) }
      end

      private

      def auditing_twin
        Native.resource_create(type.to_s, title, Types.plain(original_parameters.merge(audit: 'all')), [])
      end

      # The engine keeps the value as it was declared. The module's own class checks and converts it.
      def added_attribute(name)
        (@added ||= {}).fetch(name) do
          declared = Native.resource_get(@bunraku_handle.id, name.to_s)
          @added[name] = build_added_attribute(self.class.attrclass(name), declared)
        end
      end

      def build_added_attribute(kind, declared)
        return unless kind.required_features.nil? || provider.class.supports_parameter?(kind)

        attribute = kind.new(resource: self)
        value = declared.nil? && attribute.respond_to?(:default) ? attribute.default || nil : declared
        return if value.nil?

        attribute.sensitive = Native.resource_sensitive?(@bunraku_handle.id, kind.name.to_s)
        attribute.tap { attribute.value = value }
      rescue Puppet::Error, ArgumentError => e
        raise Puppet::ResourceError, "Parameter #{kind.name} failed on #{ref}: #{e.message}", e.backtrace
      end

      def symbolize(name, value) = self.class.symbol_words[name]&.include?(value.to_s) ? value.to_s.to_sym : value
    end

    # A class or a defined resource.
    module ComponentProxy
      include NativeResourceProxy

      def title = ref
      def name = ref
      def to_hash = original_parameters
    end
  end
end
