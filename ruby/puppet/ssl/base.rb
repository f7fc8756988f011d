# frozen_string_literal: true

require 'openssl'

module Puppet
  module SSL
    # An object of OpenSSL's, with a name.
    class Base
      SEPARATOR = "\n---\n"
      VALID_CERTNAME = /\A[ -.0-~]+\z/

      class << self
        attr_reader :wrapped_class

        def wraps(kind) = @wrapped_class = kind
        def from_s(pem, name = nil) = from_instance(wrapped_class.new(pem), name)
        def from_multiple_s(text) = text.split(SEPARATOR).map { |pem| from_s(pem) }
        def to_multiple_s(instances) = instances.join(SEPARATOR)
        def name_from_subject(subject) = subject.to_a.assoc('CN')&.at(1)

        def from_instance(content, name = nil)
          raise ArgumentError, "expected a #{wrapped_class}, got a #{content.class}" unless content.is_a?(wrapped_class)

          new(name || name_from_subject(content.subject)).tap { |made| made.content = content }
        end

        def validate_certname(name)
          raise "#{name.inspect} cannot be the name of a certificate" unless VALID_CERTNAME.match?(name)
        end
      end

      attr_accessor :name, :content

      def initialize(name)
        @name = name.to_s.downcase
        self.class.validate_certname(@name)
      end

      def read(path) = @content = self.class.wrapped_class.new(File.binread(path))
      def to_s = content ? content.to_pem : ''
      def to_data_hash = to_s
      def to_text = content ? content.to_text : ''
      def fingerprint(algorithm = :SHA256) = digest(algorithm.to_s.upcase).to_hex
      def digest(algorithm = nil) = Digest.new(algorithm || digest_algorithm, content.to_der)
      def digest_algorithm = content.signature_algorithm[/md[245]|sha\d+/i].downcase
    end
  end
end
