# frozen_string_literal: true

module Puppet
  module Util
    # File modes in octal or in chmod's letters.
    module SymbolicFileMode
      def valid_symbolic_mode?(mode) = Bunraku::Native.valid_file_mode?(normalize_symbolic_mode(mode).to_s)
      def display_mode(mode) = mode.match?(/\A0?[0-7]{1,4}\z/) ? mode.rjust(4, '0') : mode

      def normalize_symbolic_mode(mode)
        return mode.to_s(8) if mode.is_a?(Numeric)

        mode&.match?(/\A0?[0-7]{1,4}\z/) ? mode.to_i(8).to_s(8) : mode
      end

      def symbolic_mode_to_int(mode, current = 0, directory = false)
        if mode.is_a?(Numeric)
          mode
        else
          Bunraku::Native.apply_file_mode(mode, current, directory ? true : false)
        end
      end
    end
  end
end
