# frozen_string_literal: true

module Puppet
  module Util
    # Raising errors that carry the `file` and `line` of the object that raises them.
    module Errors
      def self.error_location(file, line = nil, column = nil)
        known = { file:, line:, column: line && column }.reject { |_, value| value.to_s.empty? }
        known.empty? ? '' : "(#{known.map { |label, value| "#{label}: #{value}" }.join(', ')})"
      end

      def self.error_location_with_space(...) = error_location(...).sub(/\A(?=.)/, ' ')
      def self.error_location_with_unknowns(file, line) = error_location(file || 'unknown', line || 'unknown')

      # fail([class,] message [, cause])
      def fail(*parts)
        kind = parts.first.is_a?(Class) ? parts.shift : Puppet::Error
        cause = parts.pop if parts.size > 1
        raise adderrorcontext(kind.new(parts.join(' ')), cause)
      end

      def devfail(message) = self.fail(DevError, message)
      def error_context = Errors.error_location_with_space(file, line)

      def adderrorcontext(error, cause = nil)
        if error.is_a?(ExternalFileError)
          error.file ||= file if respond_to?(:file)
          error.line ||= line if respond_to?(:line)
        end
        error.set_backtrace(cause.backtrace) if cause.is_a?(Exception)
        error
      end

      def exceptwrap(options = {})
        yield
      rescue Puppet::Error => e
        raise adderrorcontext(e)
      rescue StandardError => e
        self.fail(options[:type] || DevError, options[:message] || "#{self.class} raised #{e.class}: #{e}", e)
      end
    end
  end
end
