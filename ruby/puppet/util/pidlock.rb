# frozen_string_literal: true

module Puppet
  module Util
    # A lock that is held for as long as the process that its file names lives.
    class Pidlock
      def initialize(path)
        @lockfile = Lockfile.new(path)
      end

      def file_path = @lockfile.file_path
      def lock_pid = Integer(@lockfile.lock_data.to_s, 10, exception: false)
      def mine? = lock_pid == Process.pid
      def unlock = mine? && @lockfile.unlock
      def locked? = lock_pid.then { |pid| pid.to_i.positive? && File.exist?("/proc/#{pid}") }

      def lock
        return mine? if locked?

        @lockfile.unlock
        @lockfile.lock(Process.pid)
      end
    end
  end
end
