# frozen_string_literal: true

module Puppet::Util::Package::Version
  # EPOCH:VERSION-RELEASE.ARCHITECTURE
  class Rpm
    extend Puppet::Util::RpmCompare
    include Comparable

    class ValidationFailure < ArgumentError; end

    def self.parse(text)
      raise ValidationFailure, "#{text.inspect} is not a version of an RPM" unless text.is_a?(String)

      new(*rpm_parse_evr(text).values).freeze
    end

    attr_reader :epoch, :version, :release, :arch

    def initialize(epoch, version, release, arch)
      @epoch = epoch
      @version = version
      @release = release
      @arch = arch
    end

    def <=>(other)
      raise ArgumentError, "an RPM's version cannot be compared with #{other.inspect}" unless other.is_a?(Rpm)

      Rpm.rpm_compare_evr(*[self, other].map { |side| "#{'0:' unless side.epoch}#{side}" })
    end

    def eql?(other) = other.is_a?(Rpm) && to_s == other.to_s && arch == other.arch
    alias == eql?
    def hash = to_s.hash
    def to_s = "#{"#{epoch}:" if epoch}#{[version, *release].join('-')}"
    alias inspect to_s
  end
end
