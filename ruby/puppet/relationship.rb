# frozen_string_literal: true

module Puppet
  # An edge of the graph. With a `callback`, the events of its source refresh its target.
  class Relationship
    attr_accessor :source, :target, :event, :callback

    def self.from_data_hash(data)
      new(data['source'], data['target'], data.slice('event', 'callback').transform_values(&:to_sym))
    end

    def initialize(source, target, label = nil)
      @source = source
      @target = target
      @event, @callback = label.to_h.transform_keys(&:to_sym).values_at(:event, :callback)
    end

    def label = { callback:, event: }.compact
    def match?(name) = ![nil, :NONE].include?(event) && name != :NONE && [:ALL_EVENTS, name].include?(event)
    def ref = "#{source} => #{target}"
    alias to_s ref
    def inspect = "{ #{ref} }"
    def to_data_hash = { source:, target:, event:, callback: }.compact.to_h { |key, value| [key.to_s, value.to_s] }
  end
end
