# frozen_string_literal: true

module Puppet
  module Util
    # Documentation strings of types and providers.
    module Docs
      attr_writer :doc

      def desc(text) = @doc = text
      def doc = Docs.scrub(@doc.to_s)

      module_function

      # Removes the indentation that the text had in its source file, which its first line may lack.
      def scrub(text)
        margin = text.lines.drop(1).grep(/\S/).map { |line| line[/\A[ \t]*/].size }.min.to_i
        text.gsub(/^[ \t]{0,#{margin}}/, '').gsub(/[ \t]+$/, '').strip
      end
    end
  end
end
