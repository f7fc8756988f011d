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

    # MIN and MAX are no versions to the program.
    def <=>(other)
      return unless other.is_a?(Version)

      ranks = [self, other].map { |version| (version.major.infinite? || 0) - (version == MIN ? 1 : 0) }
      ranks == [0, 0] ? Bunraku::Native.compare_semver(self, other) : ranks.reduce(:<=>)
    end

    def eql?(other) = other.is_a?(Version) && to_s == other.to_s
    alias == eql?
    def hash = to_s.hash
    def to_s = "#{major}.#{minor}.#{patch}#{"-#{prerelease}" if prerelease}#{"+#{build}" if build}"
    alias inspect to_s
    def native_form = ['semver', to_s]

    MIN = new(0, 0, 0, []).freeze
    MAX = new(Float::INFINITY, 0, 0).freeze
  end

  # A value of the type SemVerRange.
  class VersionRange
    include Bunraku::Crossing

    def self.parse(text)
      Bunraku::Native.parse_range(text)
    rescue Puppet::Error => e
      raise ArgumentError, e.message
    end

    def self.wrap(handle) = allocate.tap { |range| range.instance_variable_set(:@handle, handle) }

    def self.const_missing(name)
      { EMPTY_RANGE: '<0.0.0', ALL_RANGE: '*' }[name]&.then { |text| const_set(name, parse(text)) } || super
    end

    def self.new(low, high, exclude_end = false) = parse(">=#{low} #{exclude_end ? '<' : '<='}#{high}")

    # Each of these is nil for a range of several intervals.
    def begin = limit(/\A(?:>=?)?(?=\d)/, Version::MIN)
    def end = limit(/\A(?:<=?)?(?=\d)/, Version::MAX)
    def exclude_begin? = comparisons&.any?(/\A>\d/)
    def exclude_end? = comparisons&.any?(/\A<\d/)

    def intersection(other)
      raise ArgumentError, "a range has no intersection with a #{other.class}" unless other.is_a?(VersionRange)

      pairs = inspect.split(' || ').product(other.inspect.split(' || '))
      VersionRange.parse(VersionRange.parse(pairs.map { |pair| pair.join(' ') }.join(' || ')).inspect)
    end
    alias & intersection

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

    private

    def comparisons = (inspect.split unless inspect.include?('||'))

    def limit(operator, otherwise)
      comparisons&.then { |all| all.grep(operator).first&.then { Version.parse(_1.sub(operator, '')) } || otherwise }
    end
  end
end
