# frozen_string_literal: true

module Facter
  # What `Facter.fact` gives to a spec.
  class ResolvedFact
    attr_accessor :value
    attr_reader :name

    def initialize(name, value)
      @name = name
      @value = value
    end

    def to_s = @value.to_s
  end
end
