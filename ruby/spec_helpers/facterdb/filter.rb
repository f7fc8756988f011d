# frozen_string_literal: true

module FacterDB
  # A choice of fact sets: a Hash from dotted names to values, an Array of alternatives, or a String such as
  # "os.name=Debian and os.release.major=/^1/ or kernel=windows". A value between slashes is a pattern.
  class Filter
    TERM = %r{\A([\w.-]+)=("[^"]*"|'[^']*'|/.*/|[^\s()]+)\z}

    def initialize(filter)
      @alternatives = alternatives(filter).map do |terms|
        terms.map { |name, value| [name.to_s.split('.'), expectation(value)] }
      end
    end

    def match?(facts)
      @alternatives.any? do |terms|
        terms.all? do |path, expected|
          actual = path.reduce(facts) { |value, key| value[key] if value.is_a?(Hash) }
          next expected == 'null' if actual.nil?

          expected.is_a?(Regexp) ? expected.match?(actual.to_s) : expected == actual.to_s
        end
      end
    end

    private

    def alternatives(filter)
      case filter
      when nil, '' then [{}]
      when Hash then [filter]
      when String then filter.split(/\s+or\s+/).map { |part| terms_of(part.strip.sub(/\A\((.*)\)\z/, '\1')) }
      when Array then filter.flat_map { |part| alternatives(part) }
      else raise Errors::InvalidFilter, "a filter must be a Hash, an Array, a String or nil, not #{filter.class}"
      end
    end

    def terms_of(text)
      text.split(/\s+and\s+/).map do |term|
        TERM.match(term.strip)&.captures or
          raise Errors::InvalidFilter, "'#{term}' is not supported in a filter: use NAME=VALUE, 'and' and 'or'"
      end
    end

    def expectation(value)
      return value if value.is_a?(Regexp)

      text = value.to_s.delete(%q("'))
      text.match?(%r{\A/.*/\z}) ? Regexp.new(text[1...-1]) : text
    end
  end
end
