# frozen_string_literal: true

module Puppet
  module Util
    # A lock that is held for as long as its file exists.
    class Lockfile
      attr_reader :file_path

      def initialize(file_path)
        @file_path = file_path
      end

      def locked? = File.exist?(file_path)
      def lock_data = (File.read(file_path) if File.exist?(file_path))
      def unlock = locked? && File.unlink(file_path).positive?

      def lock(data = nil)
        FileSystem.exclusive_create(file_path, 0o666) { |file| file.print(data) }
        true
      rescue Errno::EEXIST
        false
      end
    end
  end
end
