# frozen_string_literal: true

module Bunraku
  module Specs
    # Fails each example that has needed a part of the API that we lack, whatever became of the error: a matcher may
    # have expected one, and a compile, a fact or a module's own `rescue` may have swallowed it.
    module MissingAPITracker
      # Ruby tries these on any object, and rescues the error itself.
      CONVERSIONS = %i[to_a to_ary to_hash to_int to_io to_path to_proc to_regexp to_str coerce].freeze

      # RSpec::Core::Example.
      module Verdict
        private

        def start(reporter)
          MissingAPITracker.forget
          super
        end

        def finish(reporter)
          @exception = MissingAPITracker.failure_of(self) || @exception unless execution_result.pending_message
          super
        end
      end

      # RSpec::Core::Configuration, which would run nothing once a file has failed to load.
      module Loading
        private

        def load_file_handling_errors(method, file)
          method == :load ? super(:load_unless_api_is_missing, file) : super
        end

        def load_unless_api_is_missing(file)
          earlier = RSpec.world.example_groups.size
          load file
        rescue ScriptError, StandardError, MissingAPI => e
          name = MissingAPI.behind(e) or raise
          RSpec.world.example_groups.slice!(earlier..)
          MissingAPITracker.unloaded << name
          reporter.notify_non_example_exception(MissingAPITracker.error(name, e),
                                                "#{RSpec::Core::Metadata.relative_path(file)} cannot be loaded.")
        end
      end

      # The matcher `raise_error`. A LoadError counts only once it has left the module, which may have been probing.
      module Expecting
        def matches?(...) = super.tap { MissingAPITracker.note_error(@actual_error) }
      end

      # RSpec::Mocks::ErrorGenerator, under verify_partial_doubles and for verifying doubles.
      module Verifying
        def raise_unimplemented_error(doubled, name, object)
          target = doubled.target
          MissingAPITracker.note(
            case object
            when RSpec::Mocks::InstanceVerifyingDouble then MissingAPI.member(target, name, of_instances: true)
            else MissingAPI.member_of(target, name)
            end
          )
          super
        end
      end

      # The same for `any_instance`.
      module VerifyingInstances
        def raise_does_not_implement_error(owner, name)
          MissingAPITracker.note(MissingAPI.member(owner, name, of_instances: true))
          super
        end
      end

      @unloaded = []

      class << self
        # What each spec file that did not load has needed.
        attr_reader :unloaded

        def install
          require 'rspec/expectations'
          require 'rspec/mocks'
          RSpec::Core::Example.prepend(Verdict)
          RSpec::Core::Configuration.prepend(Loading)
          RSpec::Matchers::BuiltIn::RaiseError.prepend(Expecting)
          RSpec::Mocks::ErrorGenerator.prepend(Verifying)
          RSpec::Mocks::AnyInstance::ErrorGenerator.prepend(VerifyingInstances)
          TracePoint.new(:raise) { |point| notice(point.raised_exception, point.self) }.enable
        end

        def ignoring? = @ignoring
        def forget = @noted = nil
        def note(name, error = nil) = (@noted ||= [name, error] if name && !@ignoring)
        def note_error(error) = note(MissingAPI.behind(error), error)

        # For files that load once, on behalf of whichever example comes first.
        def ignoring
          outer = @ignoring
          @ignoring = true
          yield
        ensure
          @ignoring = outer
        end

        def failure_of(example)
          note_error(example.exception)
          described = example.metadata[:described_class]
          note(described.missing_api) if described.is_a?(Puppet::Confiner)
          name, reason = @noted
          error(name, reason || example.exception, example.location) if name
        end

        def error(name, reason, location = nil)
          return reason if reason.is_a?(MissingAPI)

          raise MissingAPI.new(name), cause: reason
        rescue MissingAPI => e
          e.tap { e.set_backtrace(reason&.backtrace || [File.expand_path(location)]) }
        end

        private

        def notice(error, raiser)
          case error
          when NameError then note(MissingAPI.named_by(error), error) unless CONVERSIONS.include?(error.name)
          when MissingAPI then note_error(error)
          end
          note(raiser.missing_api, error) if Puppet::Confiner === raiser && !Pretence.active? # rubocop:disable Style/CaseEquality
        end
      end
    end
  end
end
