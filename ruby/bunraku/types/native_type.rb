# frozen_string_literal: true

require_relative 'relations'

module Bunraku
  module Types
    # The class methods of a native type.
    module NativeTypeMethods
      WITH_PROVIDERS = %i[exec file group package service user].freeze

      # By attribute, the values that Puppet gives as symbols. Modules compare them so.
      attr_reader :symbol_words

      def expects_providers? = false
      def title_is_key? = true
      def instances = Native.type_instances(name.to_s).map { |id| Agent.resource(id).tap(&:mark_listed) }
      def defaultprovider = new(name: name == :file || name == :exec ? '/any' : 'any').provider&.class
      def native_parameters = (@native_attributes & parameters) - [:provider]

      # The attributes that modules have added, metaparameters among them.
      def added_attribute_names = attribute_order - @native_attributes
      def added_attribute?(name) = !@native_attributes.include?(name) && !attrclass(name).nil?

      [:newparam, :newproperty, :validate, *Relations::KINDS.map { |kind| :"auto#{kind}" }].each do |addition|
        define_method(addition) do |*arguments, &definition|
          super(*arguments, &definition).tap { Native.core_type_extended(name.to_s) if @native_attributes }
        end
      end

      def provider(name)
        load_parents
        super || load_own(name.to_sym) || (define_foreign(name.to_sym) if @foreign_providers.include?(name.to_sym))
      end

      def load_providers
        load_parents
        super
      end

      def provide(...)
        load_parents
        super
      end

      private

      def load_parents
        return if @parents_loaded

        @parents_loaded = true
        @loading_parents = true
        require_relative "parents/#{name}" if WITH_PROVIDERS.include?(name)
        @loading_parents = false
      end

      # A module's file for `apt` must not run before there is an `apt`.
      def load_provider(name) = (super unless @loading_parents)

      # A few of the core's providers are in Ruby.
      def load_own(provider)
        file = "#{ROOT}/puppet/provider/#{name}/#{provider}.rb"
        require file if provider.match?(/\A\w+\z/) && File.file?(file)
        Providers::TABLES[name][provider]
      end

      def define_foreign(foreign)
        parent = { package: Puppet::Provider::Package, exec: Puppet::Provider::Exec, service: :base }[name]
        provide(foreign, parent:) do
          self.defect = "it needs Puppet's provider #{foreign}, which bunraku lacks"
          self.defect_cause = "puppet/provider/#{resource_type.name}/#{foreign}"
        end
      end
    end
  end
end
