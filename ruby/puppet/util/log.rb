# frozen_string_literal: true

module Puppet
  module Util
    # An entry of the log, and the way to the program's.
    class Log
      LEVELS = %i[debug info notice warning err alert emerg crit].freeze

      class << self
        def levels = LEVELS.dup
        def eachlevel(&) = LEVELS.each(&)
        def validlevel?(level) = LEVELS.include?(level)
        def level = Bunraku::Native.log_level.to_sym
        def sendlevel?(wanted) = LEVELS.index(wanted) >= LEVELS.index(level)

        def level=(level)
          raise DevError, "there is no log level '#{level}'" unless validlevel?(level.to_sym)

          Bunraku::Native.set_log_level(level.to_s)
        end

        def create(entry) = new(entry).then { |created| created if sendlevel?(created.level) }
        def log_func(scope, level, values) = new(level:, source: scope.to_s, message: values.join(' ')).then { nil }

        def newdestination(destination)
          raise ArgumentError, 'Ruby code cannot add a log destination: use --logdest' if destination.to_s != 'console'
        end

        # The program writes each entry at once.
        def flush = nil
      end

      attr_reader :level, :message, :source, :file, :line, :tags, :time
      alias to_s message

      def tagged?(*names) = names.any? { |name| tags.include?(name.to_s.downcase) }
      def to_report = "#{time} #{source} (#{level}): #{message}"

      def initialize(entry)
        @level = entry.fetch(:level).to_sym
        @source = (entry[:source] || 'Puppet').to_s
        @message = entry[:message].to_s
        @message = Bunraku::Native.redact(@message) if Bunraku::Native.secrets?
        @file, @line = entry.values_at(:file, :line)
        @tags = entry[:tags].to_a
        @time = Time.now
        write
      end

      private

      def write = Bunraku::Native.log(level.to_s, message, source == 'Puppet' ? '' : source, file, line, tags)
    end
  end
end
