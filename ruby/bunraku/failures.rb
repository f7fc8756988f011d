# frozen_string_literal: true

module Bunraku
  # Exceptions, on their way to and from the program.
  module Failures
    # Carries the evaluator's `return`, or a lookup's `not_found`, through Ruby frames. `rescue` lets it pass.
    class Unwind < Exception; end # rubocop:disable Lint/InheritException

    # A late Deferred value cannot be had. `rescue` lets it pass, so that no module carries on without the value.
    class Unresolved < Exception; end # rubocop:disable Lint/InheritException

    BACKTRACE_FRAMES = 16
    OUR_NAMES = /\A(?:Puppet|Facter|Bunraku|SemanticPuppet|PSON)(?:::|\z)/

    class << self
      # The exception to raise for a native one. `original` is the Ruby exception that caused it, if one did.
      def park(handle, original, class_name, message)
        error = original || stand_in(class_name, message)
        error.instance_variable_set(:@parked, [handle, error.message]) unless error.frozen?
        error
      end

      # The parked native exception; or else the message, and then the text, file and line of each note.
      def describe(error)
        handle, message = error.instance_variable_get(:@parked)
        return handle if handle && message == error.message

        file, line = module_frame(error)
        notes = []
        notes.push(plain?(error) ? 'raised in Ruby' : "#{error.class} raised in Ruby", file, line) if file
        missing = missing_api(error)
        notes.push("#{missing} is not a part of Puppet's Ruby API that bunraku provides", '', 0) if missing
        [text_of(error), *notes]
      end

      # The name of its class and its message, for specs to match on.
      def identify(error) = [error.class.ancestors.grep(Class).find(&:name).name, error.message.to_s.scrub]

      # `error`, unless Puppet would have replaced it by now with one of this class and message.
      def unless_changed(error, *identity)
        error if !error.is_a?(StandardError) || identify(error) == identity
      end

      # One line, with the line of the module that raised it.
      def summary(error)
        missing = missing_api(error)
        text = missing ? "#{missing} is not a part of Puppet's Ruby API that bunraku provides" : text_of(error)[/.*/]
        file, line = module_frame(error)
        file ? "#{text} (#{File.basename(file)}:#{line})" : text
      end

      private

      # One is made at each level of a deep recursion, so whole backtraces would cost the square of its depth.
      def stand_in(class_name, message)
        error = Object.const_get(class_name).new(message)
        error.set_backtrace(caller(1, BACKTRACE_FRAMES))
        error
      end

      def text_of(error)
        return "Ruby code tried to exit with status #{error.status}" if error.is_a?(SystemExit)

        error.message.to_s.dup.force_encoding('UTF-8').scrub.chomp
      end

      def plain?(error) = error.is_a?(Puppet::Error) || error.instance_of?(RuntimeError)

      def module_frame(error)
        foreign = ["#{ROOT}/", '<internal:', *Libraries::STANDARD_DIRECTORIES]
        frames = (error.backtrace || []).filter_map { |frame| frame.scrub.match(/\A(.+?):(\d+)(?::|\z)/) }
        frame = frames.find { |match| !match[1].start_with?(*foreign) }
        [frame[1], Integer(frame[2], 10)] if frame
      end

      def missing_api(error)
        return unless error.is_a?(NameError) && error.name

        receiver = error.receiver
        owner = (receiver.is_a?(Module) ? receiver : receiver.class).name.to_s
        return unless OUR_NAMES.match?(owner) && !owner.end_with?('TemplateWrapper', 'Instantiator')
        return "#{owner}::#{error.name}" if error.name.match?(/\A[A-Z]/)

        "#{owner}#{receiver.is_a?(Module) ? '.' : '#'}#{error.name}"
      rescue ArgumentError # A NameError that a module makes for itself has no receiver.
        nil
      end
    end
  end
end
