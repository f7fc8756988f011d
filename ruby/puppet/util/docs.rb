# frozen_string_literal: true

module Puppet
  module Util
    # Documentation strings of types and providers.
    module Docs
      attr_writer :doc
      attr_accessor :nodoc

      def desc(text) = @doc = text
      def doc = Docs.scrub(@doc.to_s)

      def nodoc? = @nodoc
      def markdown_header(name, level) = "#{'#' * level} #{name}\n\n"
      def markdown_definitionlist(term, definition) = "#{term}\n: #{Docs.scrub(definition).gsub(/\n(?=.)/, "\n  ")}\n\n"

      module_function

      # Removes the indentation that the text had in its source file, which its first line may lack.
      def scrub(text)
        margin = text.lines.drop(1).grep(/\S/).map { |line| line[/\A[ \t]*/].size }.min.to_i
        text.gsub(/^[ \t]{0,#{margin}}/, '').gsub(/[ \t]+$/, '').strip
      end
    end
  end
end
