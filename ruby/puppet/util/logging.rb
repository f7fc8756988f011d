# frozen_string_literal: true

module Puppet
  module Util
    # The log methods of `Puppet`, scopes, resources and providers.
    module Logging
      def send_log(level, message)
        details = %i[file line tags].filter_map { |name| [name, public_send(name)] if respond_to?(name) }
        Log.create(level:, message:, source: log_source, **details.to_h)
      end

      %i[info notice warning err alert emerg crit].each do |level|
        define_method(level) { |message| send_log(level, message.is_a?(Array) ? message.join(' ') : message) }
      end

      def debug(*parts)
        send_log(:debug, block_given? ? yield(*parts) : parts.join(' ')) if Bunraku::Native.debug?
      end

      def log_exception(exception, message = :default, options = {})
        lines = [message == :default ? exception.message : message]
        lines.concat(exception.backtrace || []) if options[:trace] || Puppet[:trace]
        send_log(options.fetch(:level, :err), lines.compact.join("\n"))
      end

      def format_exception(exception, message = :default, trace = true, *)
        lines = [message == :default ? exception.message : message, *(exception.backtrace if trace)]
        original = exception.original if exception.respond_to?(:original)
        lines.push('Wrapped exception:', format_exception(original, :default, trace)) if original
        lines.compact.join("\n")
      end

      def clear_deprecation_warnings = Warnings.forget

      def log_and_raise(exception, message)
        log_exception(exception, message)
        raise exception, "#{message}\n#{exception}", exception.backtrace
      end

      def deprecation_warning(message, key = nil) = warn_once('deprecations', key || message, message)

      def puppet_deprecation_warning(message, options = {})
        warn_once('deprecations', options[:key] || message, message, options[:file], options[:line])
      end

      def warn_once(kind, key, message, *details)
        file, line, level = details
        return unless Warnings.first_time?([kind, key]) && !Puppet[:disable_warnings].include?(kind)

        message += Errors.error_location_with_space(file, line) unless file == :default
        # By name, since specs put their mocks on `warning`.
        public_send(level || :warning, message)
      end

      private

      def log_source = !is_a?(::Module) && respond_to?(:path) ? path.to_s : to_s
    end
  end
end
