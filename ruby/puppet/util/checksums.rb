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
        define_method(:"#{kind}?") { |text| text.match?(/\A\h{#{2 * Checksums.digest(algorithm).digest_length}}\z/) }
        define_method(:"#{kind}_file") do |path|
          lite ? send(kind, File.binread(path, LITE_BYTES).to_s) : Checksums.digest(algorithm).file(path).hexdigest
        end
        module_function kind, :"#{kind}?", :"#{kind}_file"
      end

      module_function

      def known_checksum_types = ALGORITHMS.keys + %i[mtime ctime none]
      def checksum?(text) = text.is_a?(String) && text.match?(/\A\{\w{3,10}\}\S/)
      def sumtype(checksum) = checksum[/\A\{(\w+)\}/, 1]
      def sumdata(checksum) = checksum[/\A\{\w+\}(.+)/, 1]
      def mtime_file(path) = File.mtime(path)
      def ctime_file(path) = File.ctime(path)
    end
  end
end
