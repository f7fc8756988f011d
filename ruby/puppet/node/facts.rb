# frozen_string_literal: true

module Puppet
  class Node
    # A node's facts.
    class Facts
      class << self
        def indirection = self

        # On a server, those that the node last sent, or nil. Elsewhere, those of the node at hand, whatever the name.
        def find(name, _options = {})
          values = defined?(Bunraku::Native.stored_facts) ? Bunraku::Native.stored_facts(name.to_s) : Facter.to_hash
          new(name, values) if values
        end

        def from_data_hash(data)
          new(data['name'], data['values']).tap do |facts|
            facts.timestamp = Time.parse(data['timestamp'].to_s) if data['timestamp']
          end
        end
      end

      attr_accessor :name, :values, :timestamp, :expiration

      def initialize(name, values = {})
        @name = name
        @values = values
        add_timestamp
      end

      def add_timestamp = @timestamp = Time.now
      def add_extra_values(extra) = values.merge!(extra) { |_, own, _| own }
      def sanitize = values.replace(Pops::Serialization::ToStringifiedConverter.convert(values))
      def ==(other) = other.is_a?(Facts) && name == other.name && values == other.values
      def to_data_hash = { 'name' => name, 'values' => values, 'timestamp' => timestamp&.iso8601(9) }.compact
      def to_json(*options) = to_data_hash.to_json(*options)

      def add_local_facts
        values.merge!('clientcert' => Puppet[:certname], 'clientversion' => Puppet.version,
                      'clientnoop' => Puppet[:noop])
      end
    end
  end
end
