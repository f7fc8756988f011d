# frozen_string_literal: true

module Puppet
  # Files named as the `source` of a file resource is: by path, or by a file:, puppet: or http(s): URL.
  module FileServing
    # A source's bytes.
    class Content
      attr_reader :path, :content

      def self.indirection = self

      # Nil if there is no such file.
      def self.find(source, _options = {})
        bytes = Bunraku::Native.read_source(source.to_s) or return
        new(source.to_s, bytes.valid_encoding? ? bytes : bytes.b)
      end

      def initialize(path, content)
        @path = path
        @content = content
      end
    end

    # A source's description.
    class Metadata < Content
      def ftype = 'file'
      def checksum_type = 'sha256'
      def checksum = "{sha256}#{Util::Checksums.sha256(content)}"
    end
  end
end
