# frozen_string_literal: true

module Puppet
  class Provider
    # The parent of package providers. A child defines `instances` for all packages and `query` for one.
    class Package < Provider
      Bunraku.autoloads(self, 'puppet/provider', Targetable: 'package_targetable')

      def self.prefetch(packages)
        instances.each { |found| packages[found.name]&.provider = found }
      end

      def flush = @property_hash.clear
      def validate_source(_source) = true
      # The engine has already set the resource's `environment`.
      def with_environment = yield

      def properties
        if @property_hash.empty?
          @property_hash = query || { ensure: self.class.feature?(:purgeable) ? :purged : :absent }
        end
        @property_hash.empty? ? { ensure: :absent } : @property_hash.dup
      end

      # Options as words: a hash gives "key=value" for each entry, in the order of its keys.
      def join_options(options)
        options&.flat_map { |option| option.is_a?(Hash) ? option.sort.map { |pair| pair.join('=') } : option }
      end
    end
  end
end
