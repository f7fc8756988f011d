# frozen_string_literal: true

module Bunraku
  module Specs
    # Stands for all top-level example groups. Workers run them, and this process tells RSpec's reporter what happened
    # there, in the order in which one process would have run them.
    class Parallel
      class WorkerLost < StandardError; end

      attr_reader :descendants

      def initialize(groups, jobs)
        @groups = groups
        @jobs = jobs
        @descendants = groups.flat_map(&:descendants)
        @answers = {}
      end

      # Whether all ran and passed.
      def run(reporter)
        @reporter = reporter
        Worker.groups = @groups
        files = @groups.map { |group| File.expand_path(group.metadata[:rerun_file_path]) }
        Native.spec_start_groups(files, starting_order)
        @groups.each_index { |number| RSpec.world.wants_to_quit ? break : report(number) }
        reporter.failed_examples.empty? && !RSpec.world.wants_to_quit
      ensure
        Native.spec_stop_groups
      end

      private

      # A large group that started last would keep one worker busy while the others idle.
      def starting_order
        sizes = @groups.map { |group| group.descendant_filtered_examples.size }
        share = RSpec.configuration.fail_fast ? Float::INFINITY : sizes.sum / (@jobs * 4)
        large, small = sizes.each_index.partition { |number| sizes[number] > share }
        large.sort_by { |number| -sizes[number] } + small
      end

      def report(number)
        # After an interrupt the worker ends its example, and then tells what has happened so far.
        until @answers.key?(number)
          finished, *answer = Native.spec_next_group
          @answers[finished] = answer
        end
        answered, text = @answers.delete(number)
        answered ? replay(@groups[number], Marshal.load(text)) : report_loss(@groups[number], text) # rubocop:disable Security/MarshalLoad
      end

      def replay(group, events)
        members = Worker.members_of(group)
        open_groups = []
        events.each do |event, subject, *details|
          case event
          when :example_group_started then @reporter.example_group_started(open_groups.push(members[subject]).last)
          when :example_group_finished then @reporter.example_group_finished(open_groups.pop)
          when :example then replay_example(members[subject], *details)
          when :error then @reporter.notify_non_example_exception(subject.revive, *details)
          when :quit then RSpec.world.wants_to_quit = true
          when :seconds then correct_profile(group, subject)
          when :coverage then RSpec::Puppet::Coverage.instance.merge(subject)
          else @reporter.public_send(event, subject)
          end
          break RSpec.world.wants_to_quit = true if @reporter.fail_fast_limit_met?
        end
        @reporter.example_group_finished(open_groups.pop) until open_groups.empty?
      end

      # RSpec has timed the replay.
      def correct_profile(group, seconds)
        profile = @reporter.instance_variable_get(:@profiler)&.example_groups
        profile[group][:total_time] = seconds if profile&.key?(group)
      end

      def replay_example(example, metadata, result)
        @reporter.example_started(example)
        example.metadata.update(metadata)
        result.each do |field, value|
          value = value.revive if value.is_a?(PackedError)
          example.execution_result.public_send(:"#{field}=", value)
        end
        example.instance_variable_set(:@exception, example.execution_result.exception)
        @reporter.example_finished(example)
        @reporter.public_send(:"example_#{result[:status]}", example)
      end

      def report_loss(group, reason)
        error = WorkerLost.new("the worker for #{group.file_path} failed: #{reason.scrub}")
        error.set_backtrace([group.location])
        @reporter.example_group_started(group)
        group.for_filtered_examples(@reporter) { |example| example.fail_with_exception(@reporter, error) }
        @reporter.example_group_finished(group)
      end
    end
  end
end
