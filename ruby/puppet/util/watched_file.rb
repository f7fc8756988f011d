# frozen_string_literal: true

module Puppet
  module Util
    # Tells whether a file has changed since it was last asked.
    class WatchedFile
      attr_reader :filename
      alias to_str filename
      alias to_s filename

      def initialize(filename, _timer = nil)
        @filename = filename
        changed?
      end

      def changed?
        before = @time
        @time = File.exist?(filename) && File.ctime(filename)
        before != @time
      end
    end
  end
end
