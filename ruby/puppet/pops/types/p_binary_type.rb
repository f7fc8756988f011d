# frozen_string_literal: true

module Puppet
  module Pops
    module Types
      class PBinaryType
        # Bytes that are not text.
        class Binary
          include Bunraku::Crossing

          class << self
            def from_binary_string(bytes) = new(bytes)
            def from_string(text) = new(text.encode('UTF-8'))
            def from_base64(text) = new(text.unpack1('m'))
            def from_base64_strict(text) = new(text.unpack1('m0'))
            def from_base64_urlsafe(text) = from_base64(text.tr('-_', '+/'))
          end

          attr_reader :binary_buffer

          def initialize(bytes)
            @binary_buffer = bytes.b.freeze
          end

          def length = binary_buffer.length
          def to_s = [binary_buffer].pack('m0')
          def relaxed_to_s = [binary_buffer].pack('m')
          def urlsafe_to_s = to_s.tr('+/', '-_')
          def ==(other) = other.is_a?(Binary) && binary_buffer == other.binary_buffer
          alias eql? ==
          def hash = binary_buffer.hash
          def native_form = ['binary', binary_buffer]
        end
      end
    end
  end
end
