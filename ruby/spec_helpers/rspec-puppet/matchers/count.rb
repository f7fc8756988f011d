# frozen_string_literal: true

module RSpec::Puppet
  module ManifestMatchers
    # `have_file_resource_count` and its kin. With no type, it counts all but classes and nodes.
    class Count
      BUILT_IN = ['Class[main]', 'Class[Settings]', 'Stage[main]'].freeze

      def initialize(type, count)
        @type = type
        @count = count.to_i
      end

      def matches?(subject)
        all = ManifestMatchers.catalog_of(subject).resource_refs - BUILT_IN
        @found = @type ? all.select { |ref| ref.start_with?("#{@type}[") } : all.grep_v(/\A(?:Class|Node)\[/)
        @found.size == @count
      end

      def description
        noun = @type == 'Class' ? 'class' : [*@type, 'resource'].join(' ')
        "contain exactly #{@count} #{noun}#{(@type == 'Class' ? 'es' : 's') unless @count == 1}"
      end

      def failure_message
        ["expected that the catalogue would #{description} but it contains #{@found.size}", *@found].join("\n  ")
      end

      def failure_message_when_negated = "expected that the catalogue would not #{description} but it does"
    end
  end
end
