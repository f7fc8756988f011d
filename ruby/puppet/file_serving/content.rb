# frozen_string_literal: true

module Puppet
  module FileServing
    # A source's bytes.
    class Content < Base
      # Nil if there is no such file.
      def self.find(source, _options = {})
        bytes = Bunraku::Native.read_source(source.to_s) or return
        new(source.to_s).tap { |found| found.content = bytes.valid_encoding? ? bytes : bytes.b }
      end

      attr_writer :content

      def content = @content ||= File.binread(full_path)
      alias to_binary content
    end
  end
end
