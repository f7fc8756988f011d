# frozen_string_literal: true

module Bunraku
  module Types
    # The methods of Puppet::Type that define types and find them, loading each on first use.
    module Registry
      TYPES = {} # rubocop:disable Style/MutableConstant
      # The types whose files must run again when they are next asked for.
      REMOVED = [] # rubocop:disable Style/MutableConstant

      def newtype(name, options = {}, &definition)
        name = name.to_s.downcase.to_sym
        type = Subclassing.derive(Puppet::Type, name, owner: Puppet::Type, settings: options)
        type.class_eval(&definition) if definition
        type.ensurable if type.ensurable? && !type.validproperty?(:ensure)
        type.providify if type.expects_providers?
        unless respond_to?(:"new#{name}")
          Puppet::Type.define_singleton_method(:"new#{name}") do |*given|
            TYPES[name].new(*given)
          end
        end
        TYPES[name] = type
      end

      def type(name) = TYPES[name] || load_type(name.to_s.downcase)
      def loaded_type(name) = TYPES[name]
      def typeloader = Puppet::Util::Autoload.new(self, 'puppet/type')
      def rmtype(name) = TYPES.delete(name.to_sym)&.tap { REMOVED << name.to_s }
      def eachtype(&) = TYPES.values.each(&)

      # Like `type`, without loading it.
      def type?(name) = TYPES.key?(name) || Core.type?(name.to_s.downcase) || !type_file(name.to_s.downcase).nil?

      def loadall
        files = Native.list_libraries('puppet/type')
        (Core.names + files.map { |file| File.basename(file, '.rb') }).each { |name| type(name) }
      end

      # Puppet has loaded every core type, and every provider of a type, before a module can name their classes.
      def const_missing(constant)
        if equal?(Puppet::Type)
          type(constant)
        elsif constant.start_with?('Provider')
          provider(constant.to_s.delete_prefix('Provider').downcase)
        end
        const_defined?(constant, false) ? const_get(constant, false) : super
      end

      private

      def load_type(name)
        return TYPES[name.to_sym] if TYPES.key?(name.to_sym)
        return Core.define(name) if Core.type?(name)

        file = type_file(name) or return
        REMOVED.delete(name) ? load(file) : require(file)
        TYPES[name.to_sym]
      end

      def type_file(name)
        Modules.find("puppet/type/#{name}.rb") if name.match?(/\A\w[\w-]*\z/)
      end
    end
  end
end
