# frozen_string_literal: true

module Puppet::Util::Package::Version
  # RubyGems' own version, parsed strictly.
  class Gem < ::Gem::Version
    class ValidationFailure < ArgumentError; end

    def self.parse(text)
      raise ValidationFailure, "#{text.inspect} is not a gem's version" unless text.is_a?(String) && correct?(text)

      new(text)
    end
  end
end
