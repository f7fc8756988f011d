# frozen_string_literal: true

require_relative 'handle'

module Bunraku
  # Ruby's half of converting the values beyond JSON's.
  module Values
    NANOSECONDS = 1_000_000_000

    # The data type that each implementation class stands for.
    DATA_TYPES = {}.compare_by_identity

    class << self
      # A tag and the parts from which the program builds its own value; nil for an object that it can only hold.
      def native_form(object)
        case object
        when Crossing then object.native_form
        when String then ['value', object.encode('UTF-8', invalid: :replace, undef: :replace)]
        when Regexp then ['regexp', object.source, object.options & 7]
        when Kernel then library_form(object)
        end
      end

      def type(sort, handle) = Puppet::Pops::Types.const_get("P#{sort}Type", false).wrap(handle)
      def reference(type, title) = Puppet::Resource.new(type, title)
      def sensitive(value) = Puppet::Pops::Types::PSensitiveType::Sensitive.new(value)
      def binary(bytes) = Puppet::Pops::Types::PBinaryType::Binary.new(bytes)
      def timespan(seconds, fraction) = Puppet::Pops::Time::Timespan.new((seconds * NANOSECONDS) + fraction)
      def timestamp(seconds, fraction) = Puppet::Pops::Time::Timestamp.new((seconds * NANOSECONDS) + fraction)
      def semver(text) = SemanticPuppet::Version.parse(text)
      def semver_range(handle) = SemanticPuppet::VersionRange.wrap(handle)
      def uri(text) = URI.parse(text)
      def object(handle) = Puppet::Pops::Types::NativeObject.new(handle)
      def iterator(handle) = Puppet::Pops::Types::Iterator.new(handle)
      def lookup_context(handle) = Puppet::Pops::Lookup::Context.new(handle)

      def data_type_of(object) = DATA_TYPES[object.class.ancestors.find { |parent| DATA_TYPES.key?(parent) }]

      private

      def library_form(object)
        return ['uri', object.to_s] if defined?(URI::Generic) && object.is_a?(URI::Generic)

        type = data_type_of(object) unless DATA_TYPES.empty?
        ['object', type, Native.stored_attributes(type).map { |name| object.public_send(name) }] if type
      end
    end
  end
end
