# frozen_string_literal: true

module Bunraku
  module Agent
    # Runs a program as the engine does: in a session of its own, and with secrets kept out of a shell's arguments.
    module Command
      class TooSlow < StandardError; end
      class TooMuchOutput < StandardError; end

      C_LOCALE = { 'LANG' => 'C', 'LC_ALL' => 'C' }.freeze

      # Returns the output and the exit status, and sets `$?`. A single word is a command line. The settings are
      # environment, cwd, uid, gid, input (a descriptor), timeout (whole seconds), combine, squelch, show_errors
      # and sensitive.
      def self.run(words, **settings)
        WholeFiles.before_program unless Agent.autoload?(:WholeFiles)
        *words, settings = MappedPaths.for_program([*words, settings]) if defined?(MappedPaths)
        plain = settings.to_h { |name, value| [name.to_s, value.is_a?(Symbol) ? value.to_s : value] }
        answer = Native.run_command(words.map(&:b), plain)
        raise TooMuchOutput, "its output is #{answer}" if answer.is_a?(String)

        output, status, timed_out = answer
        raise TooSlow if timed_out

        [output, Native.set_last_status(status).exitstatus]
      end
    end
  end
end
