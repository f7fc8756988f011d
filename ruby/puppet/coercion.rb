# frozen_string_literal: true

module Puppet
  # The spellings of a Boolean attribute.
  module Coercion
    BOOLEANS = { 'true' => true, 'false' => false, 'yes' => true, 'no' => false }.freeze

    def self.boolean_values = BOOLEANS.keys
    def self.boolean(value) = BOOLEANS.fetch(value.to_s.downcase) { raise 'expected a boolean value' }
  end
end
