# frozen_string_literal: true

module Puppet
  module Util
    # YAML for a class that has `to_data_hash` and `initialize_from_hash`.
    module PsychSupport
      def init_with(coder) = initialize_from_hash(coder.map)
      def encode_with(coder) = to_data_hash.each { |name, value| coder[name] = value }
    end
  end
end
