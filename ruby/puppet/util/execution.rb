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
          Puppet.debug { "Executing: '#{Bunraku::Agent::Secrets.hide(shown)}'" }
          output = run(words, options)
          return output unless options[:failonfail] && output.exitstatus != 0

          # Providers match on this wording.
          raise ExecutionFailure, "Execution of '#{shown}' returned #{output.exitstatus}: #{output.scrub.strip}"
        end
        alias util_execute execute

        def execpipe(command, failonfail = true, &)
          line = Array(command).join(' ')
          Puppet.debug { "Executing '#{line}'" }
          result = IO.popen({ 'LANG' => 'C', 'LC_ALL' => 'C' }, "#{line} 2>&1", &)
          raise ExecutionFailure, result.to_s if failonfail && !$CHILD_STATUS.success?

          result
        end

        def ruby_path
          require 'rbconfig'
          RbConfig.ruby
        end

        private

        def run(words, options)
          folder = options[:cwd]
          raise ArgumentError, "the working folder #{folder} does not exist" if folder && !File.directory?(folder)

          File.open(options[:stdinfile] || File::NULL) do |input|
            child = Bunraku::Agent::Child.start do |output|
              Dir.chdir(folder) if folder
              SUIDManager.change_privileges(options[:uid], options[:gid], true)
              Kernel.exec(environment(options), *words, in: input, close_others: true, **streams(output, options))
            end
            ProcessOutput.new(*child.finish)
          end
        end

        def streams(output, options)
          out = options[:squelch] ? File::NULL : output
          { out:, err: options[:combine] ? out : File::NULL }
        end

        def environment(options)
          changes = POSIX::USER_ENV_VARS.to_h { |name| [name, nil] }
          if options.fetch(:override_locale, true)
            POSIX::LOCALE_ENV_VARS.each { |name| changes[name] = nil }
            changes['LANG'] = changes['LC_ALL'] = 'C'
          end
          options[:custom_environment]&.each { |name, value| changes[name.to_s] = value&.to_s }
          changes
        end
      end
    end
  end
end
