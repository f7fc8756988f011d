# frozen_string_literal: true

module Puppet
  class Parameter
    # Options for a package tool: strings, and hashes from an option to its value.
    class PackageOptions < Parameter
      def unsafe_munge(options)
        (options.is_a?(Array) ? options : [options]).map do |option|
          next quote(option) if option.is_a?(String)
          raise Error, "each of #{name} must be a string or a hash" unless option.is_a?(Hash)

          option.to_h { |key, value| [quote(key), quote(value)] }
        end
      end

      def quote(text) = text.include?(' ') ? %("#{text.gsub('"', '\"')}") : text
    end
  end
end
