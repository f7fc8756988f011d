# frozen_string_literal: true

# Semantic versions and ranges of them. The program does the parsing and comparing.
module SemanticPuppet
  # A value of the type SemVer.
  class Version
    include Bunraku::Crossing
    include Comparable

    class ValidationFailure < ArgumentError; end

    def self.valid?(text) = text.is_a?(String) && Bunraku::Native.semver?(text)

    def self.parse(text)
      raise ValidationFailure, "'#{text}' is not a semantic version" unless valid?(text)

      release, build = text.split('+', 2)
      numbers, prerelease = release.split('-', 2)
      new(*numbers.split('.').map(&:to_i), prerelease, build)
    end

    attr_reader :major, :minor, :patch, :prerelease, :build

    def initialize(major, minor, patch, prerelease = nil, build = nil)
      @major = major
      @minor = minor
      @patch = patch
      @prerelease = prerelease && [*prerelease].join('.')
      @build = build && [*build].join('.')
    end

    def next(part)
      case part
      when :major then Version.new(major + 1, 0, 0)
      when :minor then Version.new(major, minor + 1, 0)
      when :patch then Version.new(major, minor, patch + 1)
      end
    end

    def stable? = prerelease.nil?
    def to_stable = Version.new(major, minor, patch, nil, build)
    def <=>(other) = (Bunraku::Native.compare_semver(self, other) if other.is_a?(Version))
    def eql?(other) = other.is_a?(Version) && to_s == other.to_s
    alias == eql?
    def hash = to_s.hash
    def to_s = "#{major}.#{minor}.#{patch}#{"-#{prerelease}" if prerelease}#{"+#{build}" if build}"
    alias inspect to_s
    def native_form = ['semver', to_s]
  end

  # A value of the type SemVerRange.
  class VersionRange
    include Bunraku::Crossing

    def self.parse(text)
      Bunraku::Native.parse_range(text)
    rescue Puppet::Error => e
      raise ArgumentError, e.message
    end

    def initialize(handle)
      @handle = handle
    end

    def include?(version) = version.is_a?(Version) && Bunraku::Native.range_includes?(self, version)
    alias member? include?
    alias cover? include?
    alias === include?
    def ==(other) = other.is_a?(VersionRange) && Bunraku::Native.same?(self, other)
    alias eql? ==
    def hash = inspect.hash
    def to_s = Bunraku::Native.text(self)
    def inspect = Bunraku::Native.normalized_range(self)
    def native_form = ['value', @handle]
  end
end
