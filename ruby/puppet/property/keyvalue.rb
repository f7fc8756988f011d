# frozen_string_literal: true

module Puppet
  class Property
    # A hash with symbol keys, declared as a hash or as "key=value" strings. Keys that the manifest does not name are
    # kept, or with inclusive membership handed to the provider as nil.
    class KeyValue < Property
      class << self
        attr_accessor :log_only_changed_or_new_keys
      end

      def separator = '='
      def delimiter = ';'
      def membership = :key_value_membership
      def inclusive? = @resource[membership] == :inclusive
      def retrieve = provider&.send(name) || :absent
      def insync?(current) = !current || current == should
      def is_to_s(pairs) = hash_to_key_value_s(pairs)
      def should_to_s(pairs) = hash_to_key_value_s(pairs)

      def unsafe_validate(value)
        return if value.is_a?(Hash) || (value.is_a?(String) && value.include?(separator))

        raise ArgumentError, "#{name} takes a hash, or strings like 'key#{separator}value'"
      end

      def unsafe_munge(value)
        value.is_a?(Hash) ? value.to_h { |key, item| [key.to_s.strip.to_sym, item.to_s] } : value
      end

      def should
        return unless @should

        current = process_current_hash(retrieve)
        wanted = current.merge(hashify_should)
        @differing ||= (wanted.to_a - current.to_a).map(&:first)
        wanted
      end

      def hashify_should
        return @should.first if @should.first.is_a?(Hash)

        @should.to_h { |pair| pair.split(separator).values_at(0, 1) }.transform_keys { |key| key.strip.to_sym }
      end

      def process_current_hash(current)
        return {} if current == :absent

        inclusive? ? current.transform_values { nil } : current
      end

      def hash_to_key_value_s(pairs)
        pairs = pairs.slice(*@differing) if self.class.log_only_changed_or_new_keys
        pairs.map { |pair| pair.join(separator) }.join(delimiter)
      end
    end
  end
end
