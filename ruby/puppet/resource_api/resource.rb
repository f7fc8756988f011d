# frozen_string_literal: true

module Puppet
  module ResourceApi
    # The class methods of a registered type.
    module TypeMethods
      attr_reader :type_definition

      def my_provider = (@my_providers ||= {})[ResourceApi.device_class_name] ||= ResourceApi.load_provider(name).new
      def context = @context ||= PuppetContext.new(type_definition)
      def expects_providers? = false

      def build_title(described, state)
        keys = described.namevars
        keys.size == 1 ? state[keys.first] : keys.to_h { |key| [key, state[key]] }
      end

      # A provider's class is not made by `provide`, so the type has no `provider` parameter even if one is broken.
      def providify = nil

      def title_patterns
        patterns = type_definition.title_patterns.map { |entry| Regexp.new(entry[:pattern]) }
        return [[/(.*)/m, [[type_definition.namevars.first]]]] if patterns.empty?

        patterns.map { |pattern| [pattern, pattern.names.map { |key| [key.to_sym] }] }
      end

      def instances
        current_states(nil).map do |state|
          type_definition.check_schema(state)
          keys = state.slice(*type_definition.namevars)
          new(title: state[:title] || (keys.size == 1 ? keys.values.first : keys.to_s), **keys).tap do |resource|
            resource.cache_current_state(state)
            properties.each { |property| resource.newattr(property) }
          end
        end
      end

      # What the provider finds. It may take `names` as a hint, or ignore them.
      def current_states(names)
        type_definition.feature?('simple_get_filter') ? my_provider.get(context, names || []) : my_provider.get(context)
      end

      def canonical(state)
        type_definition.feature?('canonicalize') ? my_provider.canonicalize(context, [state]).first : state
      end

      private

      def describe(described)
        @type_definition = described
        @doc = described.definition[:desc]
        apply_to_device if described.feature?('remote_resource')
        if described.feature?('custom_insync') && described.insyncable_attributes.empty?
          newproperty(:rsapi_custom_insync_trigger, parent: Trigger)
        end
        described.attributes.each { |key, options| declare_attribute(key, options) }
        Bunraku::Types::Relations::KINDS.each { |kind| declare_relations(:"auto#{kind}") }
        define_method(:generate) { ask_provider_to_generate } if described.feature?('custom_generate')
      end

      def declare_attribute(key, options)
        attribute = case options[:behaviour]
                    when :namevar, :parameter then newparam(key, parent: Parameter,
                                                                 namevar: options[:behaviour] == :namevar)
                    when :read_only then newparam(key, parent: ReadOnlyParameter)
                    else newproperty(key, parent: Property)
                    end
        attribute.desc("#{options[:desc]} (#{options[:type]})")
        attribute.newvalues(*words_of(options[:type]))
        attribute.sensitive(true) if options[:sensitive]
        declare_default(attribute, options[:default]) unless options[:behaviour] == :read_only || options[:default].nil?
      end

      # The data type checks values. These are only for code that asks an attribute what it takes.
      def words_of(type)
        return %w[true false] if type.match?(/\A(?:Optional\[)?Boolean\]?\z/)

        type == 'Enum[present, absent]' ? %w[absent present] : []
      end

      # Each resource gets a copy of its own, since `canonicalize` may change it in place.
      def declare_default(attribute, default)
        attribute.defaultto { DataTypeHandling::BOOLEANS.key(default) || Marshal.load(Marshal.dump(default)) }
      end

      # A title like "$path" stands for the value of that attribute.
      def declare_relations(kind)
        type_definition.definition[kind]&.each do |type, titles|
          send(kind, type.to_s.downcase.to_sym) do
            [titles].flatten.flat_map { |title| title.to_s.start_with?('$') ? self[title[1..]] : title }.compact
          end
        end
      end
    end

    # The instance methods of a registered type.
    module ResourceMethods
      def initialize(declaration)
        # Only a resource from a manifest must be complete; any other may just name something to look up.
        @declared = declaration.is_a?(Puppet::Resource) && !declaration.line.nil?
        super(with_canonical_attributes(declaration.is_a?(Hash) ? self.class.hash2resource(declaration) : declaration))
      end

      def type_definition = self.class.type_definition
      def my_provider = self.class.my_provider
      def context = self.class.context
      def name = title

      # How the provider knows the resource: by its namevar's value, or by a hash of several.
      def rsapi_title = self.class.build_title(type_definition, identity)
      def rsapi_current_state = @rsapi_current_state || refresh_current_state
      def refresh_current_state = @rsapi_current_state = look_up || absent_state
      def namevar_match?(state) = identity.compact <= state
      def cache_current_state(state) = @rsapi_current_state = state

      def rsapi_canonicalized_target_state
        @rsapi_canonicalized_target_state ||= begin
          own = @parameters.select { |key, _| type_definition.attributes.key?(key) }
          self.class.canonical(own.transform_values(&:rs_value).compact)
        end
      end

      def []=(name, value)
        @rsapi_canonicalized_target_state = nil
        super
      end

      def suitable? = !provider_defect
      def why_unsuitable = provider_defect
      def validate = demand(type_definition.behaving_as(:parameter))

      def retrieve
        state = rsapi_current_state.dup
        state[:ensure] = state[:ensure].to_sym if state[:ensure].is_a?(String)
        if must_exist?
          demand(type_definition.insyncable_attributes + type_definition.behaving_as(:init_only) - [:ensure])
        end
        state
      end

      def to_resource = ResourceShim.new(self.class, title, parameters: super.parameters.except(:title), catalog:)

      def flush
        is = rsapi_current_state
        should = rsapi_canonicalized_target_state
        return if is == should

        check_init_only(is, should)
        options = type_definition.feature?('supports_noop') ? { noop: noop? } : {}
        my_provider.set(context, { rsapi_title => { is:, should: } }, **options)
        raise Error, "the provider of #{ref} reported a failure" if context.take_failure

        @rsapi_current_state = should
      end

      private

      def identity = type_definition.namevars.to_h { |key| [key, value(key)] }
      def provider_defect = self.class.provider_hash[type]&.defect
      def must_exist? = type_definition.ensurable? && value(:ensure) && !deleting?

      def ask_provider_to_generate
        return if provider_defect

        my_provider.generate(context, rsapi_title, rsapi_current_state, rsapi_canonicalized_target_state)
      end

      # `canonicalize` reads every attribute, and may change those that identify the resource.
      def with_canonical_attributes(declaration)
        canonicalizes = type_definition.feature?('canonicalize') && !provider_defect
        attributes = canonicalizes ? declaration.to_hash : declaration.known_parameters
        attributes = attributes.to_h { |key, value| [key, wrapped_if_sensitive(declaration, key, value)] }
        parameters = (canonicalizes ? self.class.canonical(attributes) : attributes).except(:title)
        copy = Puppet::Resource.new(self.class, declaration.title, parameters:, tag_names: declaration.tag_names)
        %i[file line catalog].each { |field| copy.send(:"#{field}=", declaration.send(field)) }
        copy.await(declaration.late_parameters) { |key| wrapped_if_sensitive(declaration, key, declaration[key]) }
      end

      # Providers of this API receive a Sensitive value still wrapped.
      def wrapped_if_sensitive(declaration, key, value)
        return value if value.nil? || !declaration.sensitive_parameters.include?(key)

        Bunraku::Agent::Secrets.add(value)
        Pops::Types::PSensitiveType::Sensitive.new(value)
      end

      def look_up
        wanted = identity.compact
        state = self.class.current_states([rsapi_title]).find { |found| wanted <= found }
        type_definition.check_schema(state) if state
        state
      end

      def absent_state
        state = identity.size == 1 ? { title: rsapi_title } : identity
        type_definition.ensurable? ? state.merge(ensure: :absent) : state
      end

      def demand(keys)
        missing = keys.select { |key| value(key).nil? && !type_definition.optional?(key) }
        raise ResourceError, "#{ref} needs a value for #{missing.join(', ')}" if @declared && missing.any?
      end

      def check_init_only(current, wanted)
        return unless current[:ensure] == 'present' && wanted[:ensure] == 'present'

        (type_definition.behaving_as(:init_only) & wanted.keys).each do |key|
          if current[key] != wanted[key]
            type_definition.notify_schema_errors("'#{key}' of #{ref} can be set only when it is created")
          end
        end
      end
    end
  end
end
