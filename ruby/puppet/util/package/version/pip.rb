# frozen_string_literal: true

module Puppet::Util::Package::Version
  # A version as PEP 440 has it, in its normal form.
  class Pip
    include Comparable

    class ValidationFailure < ArgumentError; end

    FORM = /\A\s*v?(?:(?<epoch>\d+)!)?(?<release>\d+(?:\.\d+)*)
            (?:[._-]?(?<stage>alpha|beta|preview|pre|rc|[abc])[._-]?(?<number>\d*))?
            (?:-(?<post>\d+)|[._-]?(?:post|rev|r)[._-]?(?<post>\d*))?(?:[._-]?dev[._-]?(?<dev>\d*))?
            (?:\+(?<local>[a-z\d]+(?:[._-][a-z\d]+)*))?\s*\z/x

    class << self
      def parse(text)
        match = text.is_a?(String) && FORM.match(text.downcase)
        match ? new(match) : raise(ValidationFailure, "#{text.inspect} is not a version of a Python package")
      end

      def compare(*sides) = sides.map { |side| side.is_a?(Pip) ? side : parse(side) }.reduce(:<=>)
    end

    attr_reader :to_s
    alias inspect to_s

    def initialize(parts)
      stage = parts[:stage] && "#{parts[:stage][/\A[ab]/] || 'rc'}#{parts[:number].to_i}"
      epoch = "#{parts[:epoch].to_i}!" if parts[:epoch].to_i.positive?
      @to_s = [epoch, parts[:release].split('.').map(&:to_i).join('.'),
               stage, *%i[post dev].map { |kind| parts[kind] && ".#{kind}#{parts[kind].to_i}" },
               parts[:local] && "+#{parts[:local].tr('_-', '.')}"].join
    end

    def <=>(other)
      raise ValidationFailure, "#{other.inspect} is not a version of a Python package" unless other.is_a?(Pip)

      Bunraku::Native.compare_package_versions('pip', to_s, other.to_s)
    end

    def ==(other) = other.is_a?(Pip) && (self <=> other).zero?
    alias eql? ==
  end
end
