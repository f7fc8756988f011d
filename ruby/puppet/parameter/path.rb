# frozen_string_literal: true

module Puppet
  class Parameter
    # An absolute path, or after `accept_arrays` several.
    class Path < Parameter
      def self.accept_arrays(accept = true) = @accept_arrays = accept ? true : false
      def self.arrays? = @accept_arrays

      def validate_path(paths)
        several = paths.is_a?(Array) && !self.class.arrays?
        raise Error, "#{name} only accepts a single path, not an array of paths" if several
        raise Error, "#{name} must be a fully qualified path" unless Array(paths).all? { |path| absolute_path?(path) }

        paths
      end

      def unsafe_validate(paths) = validate_path(paths)
      def unsafe_munge(paths) = paths
    end
  end
end
