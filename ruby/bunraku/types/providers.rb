# frozen_string_literal: true

module Bunraku
  module Types
    # The methods with which a type gets, finds and chooses its providers. A compile needs none of them, so their files
    # are loaded only when one is asked for.
    module Providers
      # By the name of the type, so that providers outlast a type that is defined again.
      TABLES = Hash.new { |tables, type| tables[type] = {} }

      attr_writer :defaultprovider

      def provide(name, options = {}, &definition)
        name = name.to_s.downcase.to_sym
        parent = parent_provider(name, options[:parent])
        unprovide(name)
        providify
        settings = { resource_type: self }.merge(options.except(:parent))
        provider = Subclassing.derive(parent, name, owner: self, prefix: 'Provider', settings:)
        provider.include(feature_module).extend(feature_module)
        provider.class_eval(&definition) if definition
        TABLES[self.name][name] = provider
      end

      def unprovide(name)
        @defaultprovider = nil if @defaultprovider&.name == name
        TABLES[self.name].delete(name)
      end

      def provider(name)
        load_provider(name.to_s)
        TABLES[self.name][name.to_sym] || provider_hash[name.to_sym]
      end

      def provider_hash
        load_providers
        TABLES[name]
      end

      def provider_hash_by_type(type) = TABLES[type]
      def providerloader = Puppet::Util::Autoload.new(self, "puppet/provider/#{name}")

      def load_providers
        return if @providers_loaded

        @providers_loaded = true
        provider_files.each_key { |name| load_provider(name) }
      rescue StandardError
        @providers_loaded = false
        raise
      end

      # By file, the errors that kept providers from loading.
      def provider_load_errors = @provider_load_errors ||= {}

      # What each provider lacks.
      def why_no_provider = provider_hash.map { |name, provider| "#{name} (#{provider.why_unsuitable})" }.join(', ')

      def providers = provider_hash.keys
      def validprovider?(name) = provider_hash[name.to_sym]&.suitable? || false
      def suitableprovider = provider_hash.values.select { |provider| provider.name != :fake && provider.suitable? }
      def providers_by_source = [defaultprovider, *suitableprovider].compact.uniq(&:source)
      def expects_providers? = !TABLES[name].empty? || !provider_files.empty?

      # The answer is kept only once there is one, since a run may install what a provider needs.
      def defaultprovider
        @defaultprovider ||= most_specific(suitableprovider)&.tap do |chosen|
          BrokenProvider.warn_of_rivals(chosen) unless provider_load_errors.empty?
        end
      end

      # Gives the type its `provider` parameter.
      def providify
        newparam(:provider, parent: ProviderParameter) unless paramclass(:provider)
      end

      def instances
        raise Puppet::DevError, "#{name} cannot list what exists: it has no providers" if provider_hash.empty?

        found = providers_by_source.flat_map(&:instances).map do |one|
          [one.respond_to?(:title) ? one.title : one.name, one]
        end
        found.uniq(&:first).map do |title, instance|
          new(name: instance.name, provider: instance, title:).tap do |resource|
            properties.each { |property| resource.newattr(property) }
          end
        end
      end

      private

      # By provider name. The first module that has a file of some name hides the others'.
      def provider_files
        @provider_files ||= Native.list_libraries("puppet/provider/#{name}").each_with_object({}) do |path, files|
          files[File.basename(path, '.rb')] ||= path
        end
      end

      # Puppet fails the compile if a provider cannot be loaded. It may only need what another system has, or a part of
      # Puppet that we lack, so here it becomes one that is never suitable.
      def load_provider(name)
        file = provider_files[name] or return
        return if (@provider_files_tried ||= {})[name]

        @provider_files_tried[name] = true
        before = TABLES[self.name].dup
        require file
      rescue ScriptError, StandardError => e
        unless file && File.readable?(file)
          @provider_files_tried&.delete(name)
          raise
        end
        provider_load_errors[file] = e
        BrokenProvider.define(self, name, file, e, before)
      end

      def parent_provider(child, parent)
        return parent || Puppet::Provider if parent.nil? || parent.is_a?(Class)

        provider(parent) or raise Puppet::DevError, "#{name} has no provider '#{parent}' to be the parent of '#{child}'"
      end

      def most_specific(suitable)
        claimants = suitable.select(&:default?)
        _, best = (claimants.empty? ? suitable : claimants).group_by(&:specificity).max_by(&:first)
        return unless best

        if best[1]
          Puppet.warning("#{name} has several default providers (#{best.map(&:name).join(', ')}); using the first")
        end
        best.first
      end
    end

    # The `provider` parameter. Setting it gives the resource an instance of that provider.
    class ProviderParameter < Puppet::Parameter
      def self.doc = 'Which implementation manages the resource. By default, the one that best suits the machine.'

      def default = @resource.class.defaultprovider&.name

      def unsafe_validate(given)
        return if @resource.class.provider(provider_name(given))

        raise ArgumentError, "Invalid #{@resource.class.name} provider '#{provider_name(given)}'; there are " \
                             "#{@resource.class.providers.join(', ')}"
      end

      def unsafe_munge(given)
        @resource.provider = given.is_a?(Puppet::Provider) ? given : provider_name(given)
        provider_name(given)
      end

      private

      def provider_name(given) = given.is_a?(Puppet::Provider) ? given.class.name : Array(given).first.to_s.to_sym
    end
  end
end
