# frozen_string_literal: true

module Puppet
  module Util
    # Checksums as the file type writes them: "{sha256}...". A `lite` one covers the first 512 bytes.
    module Checksums
      ALGORITHMS = { sha256: 'SHA256', sha256lite: 'SHA256', md5: 'MD5', md5lite: 'MD5', sha1: 'SHA1', sha1lite: 'SHA1',
                     sha512: 'SHA512', sha384: 'SHA384', sha224: 'SHA224' }.freeze
      LITE_BYTES = 512

      def self.digest(algorithm)
        require algorithm == 'SHA224' ? 'openssl' : 'digest'
        algorithm == 'SHA224' ? OpenSSL::Digest.new(algorithm) : Digest(algorithm).new
      end

      ALGORITHMS.each do |kind, algorithm|
        lite = kind.end_with?('lite')
        define_method(kind) do |bytes|
          Checksums.digest(algorithm).hexdigest(lite ? bytes.byteslice(0, LITE_BYTES) : bytes)
        end
        define_method(:"#{kind}?") { |text| text.match?(/\A\h{#{send(:"#{kind}_hex_length")}}\z/) }
        define_method(:"#{kind}_file") do |path|
          lite ? send(kind, File.binread(path, LITE_BYTES).to_s) : Checksums.digest(algorithm).file(path).hexdigest
        end
        define_method(:"#{kind}_hex_length") { 2 * Checksums.digest(algorithm).digest_length }
        define_method(:"#{kind}_stream") do |&writer|
          sink = (lite ? [] : Checksums.digest(algorithm)).tap(&writer)
          lite ? send(kind, sink.join) : sink.hexdigest
        end
        module_function kind, *%w[? _file _hex_length _stream].map { |ending| :"#{kind}#{ending}" }
      end

      module_function

      def known_checksum_types = ALGORITHMS.keys + %i[mtime ctime none]
      def checksum?(text) = text.is_a?(String) && text.match?(/\A\{\w{3,10}\}\S/)
      def sumtype(checksum) = checksum[/\A\{(\w+)\}/, 1]
      def sumdata(checksum) = checksum[/\A\{\w+\}(.+)/, 1]
      def valid_checksum?(kind, value) = known_checksum_types.include?(kind&.to_sym) && send("#{kind}?", value)
      def checksum_stream(digest, writer) = digest.tap(&writer).hexdigest
      def checksum_file(digest, path) = digest.file(path).hexdigest
      def mtime_file(path) = File.mtime(path)
      def ctime_file(path) = File.ctime(path)
      def none_file(_path) = ''
      def none?(value) = value.empty?
      def mtime?(value) = value.is_a?(Time) || (value.is_a?(String) && Date._parse(value).any?)
      def ctime?(value) = mtime?(value)

      # These say nothing of the contents.
      %i[mtime ctime none].each do |kind|
        define_method(kind) { |_bytes| '' }
        define_method(:"#{kind}_stream") { |&writer| [].tap(&writer).then { '' if kind == :none } }
      end
    end
  end
end
