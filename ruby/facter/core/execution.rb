# frozen_string_literal: true

require 'English'

module Facter
  module Core
    # Runs command lines for facts, in the C locale, and gives their output without the blanks around it.
    module Execution
      # The program is missing, cannot start, took too long or printed too much. An exit status is not a failure.
      class ExecutionFailure < StandardError; end

      DEFAULT_SECONDS = 300

      # The work. A spec's mock on one of the module's functions leaves the others as they are.
      class Posix
        def search_paths = ENV.fetch('PATH', '').split(':') + %w[/sbin /usr/sbin]
        def absolute_path?(path, _platform = nil) = path.start_with?('/')
        def with_env(variables, &) = Puppet::Util.withenv(variables, &)
        def exec(command) = execute(command, on_fail: nil)

        def which(program)
          directories = program.to_s.start_with?('/') ? ['/'] : search_paths
          paths = directories.map { |directory| File.join(directory, program.to_s) }
          paths.find { |path| File.executable?(path) && File.file?(path) }
        end

        # The command line with its program's full path, or nil if there is no such program.
        def expand_command(command)
          match = command.match(/\A(?:"(.+?)"|'(.+?)'|([^ ]+))/) or return
          path = which(match.captures.compact.first) or return
          (path.match?(/\s/) ? "'#{path}'" : path) + match.post_match
        end

        # Options: on_fail (:raise, or the value to give), timeout in seconds, and expand: false for a shell built-in.
        def execute(command, options = {})
          line = expand_command(command) || (command if options[:expand] == false || options[:logger])
          raise ExecutionFailure, "cannot run '#{command}': command not found" unless line

          seconds = (options[:timeout] || options[:time_limit] || options[:limit]).to_i
          capture(line, seconds.positive? ? seconds : DEFAULT_SECONDS).strip
        rescue ExecutionFailure
          options.fetch(:on_fail, :raise) == :raise ? raise : options[:on_fail]
        end

        # Gives the output and the error output.
        def execute_command(command, on_fail = nil, _logger = nil, timeout = nil)
          Tempfile.create('bunraku-errors') do |errors|
            line = "exec 2>#{Shellwords.escape(errors.path)}; #{command}"
            [capture(line, timeout || DEFAULT_SECONDS).strip, errors.read]
          end
        rescue ExecutionFailure
          on_fail == :raise ? raise : on_fail
        end

        private

        def capture(line, seconds)
          Facter.debug("Executing command: #{line}")
          Bunraku::Agent::Command.run(['/bin/sh', '-c', line], environment: Bunraku::Agent::Command::C_LOCALE,
                                                               timeout: seconds).first
        rescue Bunraku::Agent::Command::TooSlow
          raise ExecutionFailure, "'#{line}' did not finish in #{seconds} seconds"
        rescue Bunraku::Agent::Command::TooMuchOutput => e
          raise ExecutionFailure, "'#{line}' was stopped: #{e.message}"
        end
      end

      @impl = Posix.new
      singleton_class.attr_reader :impl

      Posix.public_instance_methods(false).each do |name|
        define_method(name) { |*arguments, &block| Execution.impl.public_send(name, *arguments, &block) }
        send(:module_function, name)
      end
    end
  end
end
