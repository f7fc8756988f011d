# frozen_string_literal: true

module Bunraku
  module Specs
    # What formatters show of a worker's exception. Its class may not exist in the parent, and the exception itself
    # may hold what cannot be marshalled.
    class PackedError
      MULTIPLE = RSpec::Core::MultipleExceptionError::InterfaceTag
      SUMMARIES = %i[summary exception_count_description].freeze
      DEEPEST = 10

      def self.of(error, depth = 0) = (new(error, depth + 1) if error && depth < DEEPEST)

      # One for each name, so that it is the same in every report.
      def self.class_named(name)
        (@classes ||= {})[name] ||= Class.new(StandardError) { define_singleton_method(:name) { name } }
      end

      def initialize(error, depth)
        @class_name = error.class.name.to_s
        @message = String.new(error.message.to_s)
        @backtrace = error.backtrace.to_a
        @cause = PackedError.of(error.cause, depth)
        return unless error.is_a?(MULTIPLE)

        @parts = error.all_exceptions.filter_map { |part| PackedError.of(part, depth) }
        @details = SUMMARIES.to_h { |name| [name, error.public_send(name)] }
        @details[:aggregation_metadata] = error.aggregation_metadata.slice(:hide_backtrace)
      end

      def revive
        error = PackedError.class_named(@class_name).new(@message)
        error.set_backtrace(@backtrace)
        answers = { cause: @cause&.revive }
        answers.update(@details, all_exceptions: @parts.map(&:revive)) if @parts
        error.extend(MULTIPLE) if @parts
        answers.each { |name, answer| error.define_singleton_method(name) { answer } }
        error
      end
    end
  end
end
