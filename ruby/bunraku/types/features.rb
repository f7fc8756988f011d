# frozen_string_literal: true

module Bunraku
  module Types
    # Abilities that only some providers of a type have. A provider declares one, or has the methods that make it up.
    module Features
      Feature = Struct.new(:name, :docs, :needed_methods) do
        def available?(provider)
          needed_methods&.all? do |it|
            provider.is_a?(Class) ? provider.public_method_defined?(it) : provider.respond_to?(it)
          end
        end
      end

      # What a provider class and its instances answer about features.
      module Answers
        def feature?(name) = respond_to?(:"#{name}?") && send(:"#{name}?") ? true : false
        def satisfies?(*needed) = needed.flatten.all? { |name| feature?(name) }
        def features = (is_a?(Class) ? self : self.class).resource_type.features.select { |name| feature?(name) }.sort
        def has_features(*names) = (@declared_features ||= []).concat(names.flatten.map(&:to_sym))
        alias has_feature has_features
      end

      def feature(name, docs, options = {})
        raise Puppet::DevError, "#{self.name} declares the feature '#{name}' twice" if provider_feature(name.to_sym)

        feature = feature_table[name.to_sym] = Feature.new(name.to_sym, docs, options[:methods])
        feature_module.define_method(:"#{name}?") do
          (is_a?(Class) ? self : self.class).declared_feature?(feature.name) || feature.available?(self) || false
        end
        feature
      end

      def features = feature_table.keys
      def provider_feature(name) = feature_table[name]
      def feature_module = @feature_module ||= Module.new.include(Answers)

      private

      def feature_table = @feature_table ||= {}
    end
  end
end
