# frozen_string_literal: true

module Puppet
  module Pops
    module Types
      # Reads a type as a manifest writes it.
      class TypeParser
        def self.singleton = new
        def parse(text, _context = nil) = Bunraku::Native.parse_type(text)
      end
    end
  end
end
