# frozen_string_literal: true

module Puppet::Util::Package::Version
  # EPOCH:UPSTREAM-REVISION
  class Debian
    include Comparable

    class ValidationFailure < ArgumentError; end

    def self.parse(text)
      match = text.is_a?(String) && text.match(/\A(?:(\d+):)?([[:alnum:].+~-]+?)(?:-([[:alnum:].+~]*))?\Z/)
      match or raise ValidationFailure, "#{text.inspect} is not a version of a Debian package"
      new(match[1].to_i, match[2], match[3]).freeze
    end

    attr_reader :epoch, :upstream_version, :debian_revision

    def initialize(epoch, upstream_version, debian_revision)
      @epoch = epoch
      @upstream_version = upstream_version
      @debian_revision = debian_revision
    end

    def <=>(other) = (Bunraku::Native.compare_package_versions('debian', to_s, other.to_s) if other.is_a?(Debian))
    def eql?(other) = other.is_a?(Debian) && to_s == other.to_s
    alias == eql?
    def hash = to_s.hash
    def to_s = "#{"#{epoch}:" unless epoch.zero?}#{[upstream_version, *debian_revision].join('-')}"
    alias inspect to_s
  end
end
