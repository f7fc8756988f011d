# frozen_string_literal: true

module Bunraku
  module Specs
    # Runs one top-level example group in a worker, as RSpec's reporter, and keeps the events for Parallel.
    class Worker
      RESULT_FIELDS = %i[status started_at finished_at run_time pending_message pending_fixed].freeze
      # What running an example can change.
      METADATA_FIELDS = %i[description full_description extra_failure_lines].freeze

      class << self
        attr_writer :groups

        # Both processes know a group or an example by its position here.
        def members_of(group) = group.descendants.flat_map { |inner| [inner, *inner.examples] }

        def perform(job)
          # The parent hears the signal too, and says so.
          trap('INT') { RSpec.world.wants_to_quit = true }
          Marshal.dump(new(@groups.fetch(Integer(job))).run)
        end
      end

      def initialize(group)
        @group = group
        @positions = {}.compare_by_identity
        Worker.members_of(group).each_with_index { |member, position| @positions[member] = position }
        @events = []
        @failures = 0
      end

      def run
        RSpec.configuration.instance_variable_set(:@reporter, self)
        RSpec::Puppet::Coverage.instance = RSpec::Puppet::Coverage.instance.blank
        start = RSpec::Core::Time.now
        @group.run(self)
        @events << [:seconds, RSpec::Core::Time.now - start]
        @events << [:quit] if RSpec.world.wants_to_quit
        @events << [:coverage, RSpec::Puppet::Coverage.instance.to_data]
      end

      def example_group_started(group) = @events << [:example_group_started, @positions.fetch(group)]
      def example_group_finished(_group) = @events << [:example_group_finished]
      def example_started(_example) = nil
      def example_passed(_example) = nil
      def example_pending(_example) = nil
      def example_failed(_example) = @failures += 1
      def message(text) = @events << [:message, text.to_s]
      def deprecation(details) = @events << [:deprecation, details.transform_values { |value| value&.to_s }]
      def notify_non_example_exception(error, context) = @events << [:error, PackedError.of(error), context]
      def publish(event, _details = {}) = @events << [:publish, event]

      def example_finished(example)
        result = example.execution_result
        fields = RESULT_FIELDS.to_h { |field| [field, result.public_send(field)] }
        fields[:pending_message] &&= fields[:pending_message].to_s
        %i[exception pending_exception].each { |field| fields[field] = PackedError.of(result.public_send(field)) }
        @events << [:example, @positions.fetch(example), example.metadata.slice(*METADATA_FIELDS), fields]
      end

      def fail_fast_limit_met?
        limit = RSpec.configuration.fail_fast
        limit && @failures >= (limit == true ? 1 : limit)
      end
    end
  end
end
