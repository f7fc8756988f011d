# frozen_string_literal: true

module Bunraku
  module Types
    # A row of a core type's table, or of the metaparameters'. See Attribute in src/catalog/attribute.h.
    CoreAttribute = Struct.new(:name, :property, :key, :words, :foreign_words, :default, :feature, :symbols,
                               :keeps_booleans) do
      def self.metaparameters = @metaparameters ||= Native.metaparameters.to_h { |row| [row.first.to_sym, new(*row)] }

      def own_words = words.split.grep_v(/=/)
      def aliases = words.split.grep(/=/).map { |entry| entry.split('=') }

      def symbol_words
        return [] unless symbols

        own_words + foreign_words.split - (keeps_booleans ? %w[true false] : [])
      end
    end
  end
end
