# frozen_string_literal: true

module Puppet
  module FileBucket
    # The contents of a backup.
    class File
      attr_reader :contents, :bucket_path, :checksum_type
      alias to_binary contents
      alias to_s contents

      def self.from_binary(contents) = new(contents)

      def initialize(contents, options = {})
        @contents = contents.is_a?(String) ? contents : contents.binread
        @bucket_path = options[:bucket_path]
        @checksum_type = Puppet[:digest_algorithm].to_sym
      end

      def size = contents.bytesize
      def stream = yield(StringIO.new(contents))
      def checksum_data = Util::Checksums.public_send(checksum_type, contents)
      def checksum = "{#{checksum_type}}#{checksum_data}"
      def name = "#{checksum_type}/#{checksum_data}"
    end
  end
end
