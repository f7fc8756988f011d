# frozen_string_literal: true

module Bunraku
  # The facts of a model node, foo.example.com, on each operating system that bunraku describes.
  module FactSets
    # A new Hash for each system, with string keys and the legacy facts, as the profile's Facter would report them.
    def self.all = Marshal.load(Marshal.dump(described))

    def self.described = @described ||= Native.fact_sets
    private_class_method :described
  end
end
