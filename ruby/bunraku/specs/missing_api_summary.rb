# frozen_string_literal: true

module Bunraku
  module Specs
    # Counts apart, after RSpec's summary, what has failed for want of a part of Puppet's Ruby.
    module MissingAPISummary
      class << self
        def print(configuration, errors)
          failed = configuration.reporter.failed_examples.filter_map { |one| MissingAPI.behind(one.exception) }
          lines = section(failed, 'of the failures') + section(MissingAPITracker.unloaded, 'of the spec files')
          (output_for_people(configuration) || errors).puts(lines, '') if lines.any?
        end

        private

        def section(names, subject)
          return [] if names.empty?

          needs = names.one? ? 'needs a part' : 'need parts'
          rows = names.tally.sort_by { |name, count| [-count, name] }
          ["#{names.size} #{subject} #{needs} of Puppet's Ruby API that bunraku lacks:",
           *rows.map { |name, count| "#{count.to_s.rjust(5)}  #{name}" }]
        end

        def output_for_people(configuration)
          require 'rspec/core/formatters/base_text_formatter'
          outputs = configuration.formatters.grep(RSpec::Core::Formatters::BaseTextFormatter).map(&:output)
          outputs.find { |output| output.respond_to?(:fileno) && output.fileno == 1 }
        end
      end
    end
  end
end
