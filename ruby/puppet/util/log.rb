# frozen_string_literal: true

module Puppet
  module Util
    # The way to the program's log.
    class Log
      LEVELS = %i[debug info notice warning err alert emerg crit].freeze

      class << self
        def levels = LEVELS.dup
        def eachlevel(&) = LEVELS.each(&)
        def validlevel?(level) = LEVELS.include?(level)
        def level = Bunraku::Native.log_level.to_sym
        def sendlevel?(wanted) = LEVELS.index(wanted) >= LEVELS.index(level)

        def create(entry)
          source = entry[:source].to_s
          message = entry[:message].to_s
          message = Bunraku::Native.redact(message) if Bunraku::Native.secrets?
          Bunraku::Native.log(entry.fetch(:level).to_s, message, source == 'Puppet' ? '' : source,
                              entry[:file], entry[:line], entry[:tags].to_a)
        end
      end
    end
  end
end
