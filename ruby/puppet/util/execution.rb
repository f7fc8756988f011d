# frozen_string_literal: true

require 'English'

module Puppet
  module Util
    # Runs programs for providers. An array is an argument vector; a string goes to the shell, as the module intends.
    module Execution
      # What a program printed, with its exit status.
      class ProcessOutput < String
        attr_reader :exitstatus

        def initialize(text, exitstatus)
          super(text)
          @exitstatus = exitstatus
        end
      end

      # These apply only when no options at all are given.
      STRICT = { failonfail: true, combine: true }.freeze

      class << self
        # Options: failonfail, combine, squelch, sensitive, uid, gid, cwd, stdinfile, custom_environment and
        # override_locale.
        def execute(command, options = STRICT)
          words = [command].flatten.map(&:to_s)
          shown = options[:sensitive] ? '[redacted]' : words.join(' ')
          Puppet.debug { "Executing: '#{shown}'" }
          refuse_placeholder(words + options[:custom_environment].to_h.values.map(&:to_s))
          output = within_output_limit(shown) { run(words, options) }
          return output unless options[:failonfail] && output.exitstatus != 0

          # Providers match on this wording.
          raise ExecutionFailure, "Execution of '#{shown}' returned #{output.exitstatus}: #{excerpt(output).strip}"
        end
        alias util_execute execute

        # The block reads the output once the program has ended, since a pipe would let it read without limit.
        def execpipe(command, failonfail = true)
          require 'stringio'
          line = Array(command).join(' ')
          Puppet.debug { "Executing '#{line}'" }
          refuse_placeholder([line])
          settings = { environment: Bunraku::Agent::Command::C_LOCALE, input: 0, show_errors: true }
          output, status = within_output_limit(line) { Bunraku::Agent::Command.run(["#{line} 2>&1"], **settings) }
          result = yield StringIO.new(output)
          raise ExecutionFailure, excerpt(result.to_s) if failonfail && status != 0

          result
        end

        def ruby_path
          require 'rbconfig'
          RbConfig.ruby
        end

        private

        def refuse_placeholder(words)
          return unless Bunraku::Native.secrets?

          Bunraku::Agent::Secrets.refuse_placeholder { words.any? { |word| Bunraku::Native.placeholder?(word) } }
        end

        def excerpt(output) = Bunraku::Native.output_excerpt(output).scrub

        # Not an ExecutionFailure, which many providers take for "there is no such thing".
        def within_output_limit(shown)
          yield
        rescue Bunraku::Agent::Command::TooMuchOutput => e
          raise Puppet::Error, "'#{shown}' was stopped: #{e.message}"
        end

        def run(command, options)
          directory = options[:cwd]
          if directory && !File.directory?(directory)
            raise ArgumentError, "the working directory #{directory} does not exist"
          end

          File.open(options[:stdinfile] || File::NULL) do |input|
            settings = options.slice(:combine, :squelch, :sensitive, :uid, :gid)
                              .merge(cwd: directory&.to_s, input: input.fileno, environment: environment(options))
            ProcessOutput.new(*Bunraku::Agent::Command.run(command, **settings))
          end
        end

        def environment(options)
          changes = POSIX::USER_ENV_VARS.to_h { |name| [name, nil] }
          if options.fetch(:override_locale, true)
            POSIX::LOCALE_ENV_VARS.each { |name| changes[name] = nil }
            changes.merge!(Bunraku::Agent::Command::C_LOCALE)
          end
          options[:custom_environment]&.each { |name, value| changes[name.to_s] = value&.to_s }
          changes
        end
      end
    end
  end
end
