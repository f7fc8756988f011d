# frozen_string_literal: true

module Puppet
  module ResourceApi
    # What a provider is handed with each call: its type's definition, and ways to log and to report failure.
    class BaseContext
      attr_reader :type

      def initialize(type)
        @type = type.is_a?(Hash) ? TypeDefinition.new(type) : type
        @failed = false
      end

      def failed? = @failed
      def reset_failed = @failed = false
      def take_failure = @failed.tap { reset_failed }
      def feature_support?(feature) = type.feature?(feature)
      def device = raise(Error, "#{type.name} needs a remote device, and none is set")
      def transport = device

      # Each takes a message, optionally after the titles that it concerns.
      %i[debug info notice warning err].each do |level|
        define_method(level) do |*titles, message|
          send_log(level, "#{titles.empty? ? @activity || type.name : subject(titles)}: #{message}")
        end
      end

      { creating: :created, updating: :updated, deleting: :deleted }.each do |doing, done|
        define_method(doing) do |titles, message: doing.to_s.capitalize, &work|
          attempt(titles, message, :notice, &work)
        end
        define_method(done) { |titles, message: done.to_s.capitalize| notice("#{message}: #{titles}") }
      end

      def failing(titles, message: 'Failing', &work) = attempt(titles, message, :warning, &work)
      def processing(title, _current, _wanted, message = 'Processing', &) = attempt(title, message, :notice, &)
      def processed(title, current, wanted) = notice("Processed #{title} from #{current} to #{wanted}")
      def failed(titles, message: 'Updating has failed') = err(titles, message)

      def attribute_changed(title, attribute, current, wanted, message: nil)
        change = "#{quoted(current)} to #{quoted(wanted)}"
        notice([title, "attribute '#{attribute}' changed from #{change}", *message].join(': '))
      end

      def log_exception(exception, message: 'Error encountered', trace: false)
        err(["#{message}: #{exception.message}", *(exception.backtrace if trace || Puppet[:trace])].join("\n"))
      end

      protected

      def send_log(_level, _message) = raise(DevError, "#{self.class} does not define `send_log`")

      private

      def quoted(value) = value.is_a?(Numeric) || value.nil? ? value.inspect : "'#{value}'"

      def subject(titles)
        all = [titles].flatten.compact
        all.empty? ? type.name : "#{type.name}[#{all.join(', ')}]"
      end

      # A failure is logged and remembered, not raised, so that a provider goes on to its other resources.
      def attempt(titles, activity, level)
        started = Process.clock_gettime(Process::CLOCK_MONOTONIC)
        @activity = "#{subject(titles)}: #{activity}"
        yield
        send(level, format('Finished in %.6f seconds', Process.clock_gettime(Process::CLOCK_MONOTONIC) - started))
      rescue StandardError => e
        @failed = true
        log_exception(e, message: 'Failed')
      ensure
        @activity = nil
      end
    end
  end
end
