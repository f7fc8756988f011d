# frozen_string_literal: true

module RSpec::Puppet
  module FunctionMatchers
    # `run`: the function returns, or returns a value, or raises an error.
    class Run
      def initialize
        @arguments = []
      end

      def with_params(*arguments)
        @arguments = arguments
        # The function may change them.
        @arguments_text = arguments.inspect[1...-1]
        self
      end

      def with_lambda(&block) = tap { @block = block }
      def and_return(value) = tap { @returning = [value] }

      def and_raise_error(error, message = nil)
        @raising, @message = error.is_a?(String) || error.is_a?(Regexp) ? [Exception, error] : [error, message]
        self
      end

      def matches?(function)
        raise ArgumentError, 'there is no such function on the module path' if function.nil?

        @name = function.func_name
        call(function)
        return raised_as_expected? if @raising

        @error.nil? && (@returning.nil? || returned_as_expected?(@returning.first))
      end

      def description = "run #{call_text} #{@raising || @returning ? "and #{expectation}" : 'without error'}"
      def failure_message = "expected #{call_text} to #{expectation}, but it #{outcome}"
      def failure_message_when_negated = "expected #{call_text} not to #{expectation}, but it #{outcome}"
      def diffable? = @error.nil? && @raising.nil?
      def expected = @returning&.first
      def actual = @result

      private

      def call(function)
        @error = nil
        @result = function.execute(*@arguments, &@block)
      rescue SignalException, NoMemoryError
        raise
      rescue Exception => e # rubocop:disable Lint/RescueException -- A spec may expect a LoadError, or any other.
        Bunraku::Specs::MissingAPITracker.note_error(e)
        @error = e
      end

      def raised_as_expected? = @error.is_a?(@raising) && (@message.nil? || text_fits?(@message, @error.message))
      def text_fits?(wanted, text) = wanted.is_a?(Regexp) ? wanted.match?(text) : wanted == text

      def returned_as_expected?(wanted)
        case wanted
        when Regexp then (@result in String | Symbol) && wanted.match?(@result)
        when RSpec::Matchers::AliasedMatcher, RSpec::Mocks::ArgumentMatchers::KindOf then wanted === @result # rubocop:disable Style/CaseEquality
        else @result == wanted
        end
      end

      def call_text = "#{@name}(#{@arguments_text})"

      def expected_text = RSpec::Support.is_a_matcher?(expected) ? expected.description : expected.inspect

      def expectation
        return "#{expected.is_a?(Regexp) ? 'match' : 'return'} #{expected_text}" if @returning && !@raising
        return 'run without error' unless @raising
        return "raise an #{@raising}" unless @message

        "raise an #{@raising} with the message #{'matching ' if @message.is_a?(Regexp)}#{@message.inspect}"
      end

      def outcome
        return "returned #{@result.inspect}" unless @error

        frames = @error.backtrace.to_a.take_while { |frame| !frame.start_with?(__FILE__) }
        ["raised #{@error.class}: #{@error.message}", *frames.reject do |frame|
                                                        frame.start_with?(Bunraku::ROOT)
                                                      end].join("\n  ")
      end
    end
  end
end
