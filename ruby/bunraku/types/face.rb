# frozen_string_literal: true

module Bunraku
  module Types
    # The class methods of a native type.
    module FaceType
      CORE_PROVIDERS = { service: 'service_providers', package: 'package_providers' }.freeze

      def expects_providers? = false
      def title_is_key? = true
      def instances = Native.type_instances(name.to_s).map { |id| Agent.resource(id) }
      def defaultprovider = new(name: 'any').provider&.class

      def provider(name)
        load_core_providers
        super
      end

      def load_providers
        load_core_providers
        super
      end

      def provide(...)
        load_core_providers
        super
      end

      private

      def load_core_providers
        return if @core_providers_loaded

        @core_providers_loaded = true
        require_relative CORE_PROVIDERS[name] if CORE_PROVIDERS.key?(name)
      end
    end

    # A native resource as Ruby sees it. It holds no values: each is read from the engine, or written to it.
    module Face
      # Puppet gives these values of these attributes as symbols, and modules compare them so.
      WORDS = {
        ensure: %w[present absent file directory link running stopped purged latest disabled role],
        enable: %w[true false manual mask delayed], hasstatus: %w[true false], hasrestart: %w[true false],
        refreshonly: %w[true false], logoutput: %w[true false on_failure], recurse: %w[remote],
        links: %w[follow manage], configfiles: %w[keep replace], mark: %w[hold none], membership: %w[inclusive minimum],
        loglevel: %w[debug info notice warning err alert emerg crit]
      }.freeze

      # Goes before the methods of an attribute's object.
      module LiveValue
        def value = @resource[name]
        alias should value

        def value=(value)
          @resource[name] = value
        end
        alias should= value=
      end

      def initialize(declaration)
        declaration = self.class.hash2resource(declaration) unless declaration.is_a?(Puppet::Resource)
        attributes = declaration.to_hash.reject { |key, value| key == name_var && value == declaration.title }
        chosen = attributes.delete(:provider)
        attributes[:provider] = chosen.is_a?(Puppet::Provider) ? chosen.class.name : chosen if chosen
        id = Native.resource_create(type.to_s, declaration.title.to_s, Types.plain(attributes),
                                    Types.plain(declaration.sensitive_parameters))
        show(Agent::Link.new(id), type.to_s.capitalize, declaration.title)
        Agent.remember(id, self)
      end

      def show(link, type, title)
        @bunraku_link = link
        @title = title
        @type_text = type
      end

      def ref = @ref ||= "#{@type_text}[#{@title}]"
      def catalog = Agent.catalog
      def file = Native.resource_origin(@bunraku_link.id)&.first
      def line = Native.resource_origin(@bunraku_link.id)&.last
      def tag_names = Native.resource_tag_names(@bunraku_link.id)
      def tag(*names) = names.flatten.each { |name| Native.resource_tag(@bunraku_link.id, name.to_s) }
      def noop? = Native.resource_noop(@bunraku_link.id)

      def [](name)
        name = name.to_sym
        return Native.resource_provider(@bunraku_link.id)&.to_sym if name == :provider

        value = Native.resource_get(@bunraku_link.id, name.to_s)
        return [value].flatten.map { |other| Puppet::Resource.new(other) } if value && Relations::KINDS.include?(name)

        WORDS[name]&.include?(value.to_s) ? value.to_s.to_sym : value
      end
      alias value []

      def []=(name, value)
        raise Puppet::Error, "#{type} has no attribute '#{name}'" unless self.class.validattr?(name)

        # Content that a module has put together from Sensitive parts must not show in a diff.
        self[:show_diff] = false if type == :file && name.to_sym == :content && Agent::Secrets.within?(value.to_s)
        Native.resource_set(@bunraku_link.id, name.to_s, Types.plain(value))
      end

      def delete(name) = Native.resource_set(@bunraku_link.id, name.to_s, nil)
      def should(name) = (self[name] if self.class.validproperty?(name))

      def newattr(name)
        self.class.attrclass(name.is_a?(Class) ? name.name : name).new(resource: self).extend(LiveValue)
      end

      def parameter(name) = (newattr(name.to_sym) if self.class.attrclass(name.to_sym) && !self[name].nil?)
      def parameters = self.class.attribute_order.to_h { |name| [name, parameter(name)] }.compact
      def parameters_with_value = parameters.values
      def properties = self.class.validproperties.filter_map { |name| parameter(name) }
      def propertydefined?(name) = !parameter(name).nil?
      def to_hash = parameters.transform_values(&:value)
      def original_parameters = Native.resource_declared(@bunraku_link.id).transform_keys(&:to_sym)
      def managed? = properties.any?
      def finish = nil
      def refresh = Native.resource_refresh(@bunraku_link.id)
      def to_resource = retrieve_resource

      def retrieve
        Native.resource_read(@bunraku_link.id).to_h do |name, value|
          [name.to_sym, value == 'absent' || WORDS[name.to_sym]&.include?(value.to_s) ? value.to_s.to_sym : value]
        end
      end

      def provider
        @provider ||= self[:provider]&.then { |name| (self.class.provider(name) || self.class.provide(name)).new(self) }
      end
    end

    # A class or a defined resource.
    module ComponentFace
      include Face

      def title = ref
      def name = ref
      def to_hash = original_parameters
    end
  end
end
