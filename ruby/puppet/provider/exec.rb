# frozen_string_literal: true

module Puppet
  class Provider
    # The parent of providers that run a resource's commands, with its user, directory, environment and timeout.
    # A child defines `checkexe`.
    class Exec < Provider
      include Util::Execution

      NOT_FOUND = 127
      private_constant :NOT_FOUND

      # The output, twice: callers ask the second for the `exitstatus`.
      def run(command, check = false)
        checkexe(command)
        debug("Executing#{' check' if check} #{shown(command)}")
        options = { failonfail: false, combine: true, override_locale: false, cwd: resource[:cwd], uid: resource[:user],
                    gid: resource[:group], custom_environment: environment, sensitive: secret? }
        output = Timeout.timeout(resource[:timeout], Timeout::Error) { Util::Execution.execute(command, options) }
        raise ArgumentError, secret? ? '[output redacted]' : output.strip if output.exitstatus == NOT_FOUND

        [output, output]
      end

      def environment
        variables = resource[:path] ? { PATH: resource[:path].join(':') } : {}
        Array(resource[:environment]).each do |setting|
          name, value = setting.split('=', 2)
          value ? variables[name] = value : warning("the environment setting '#{name}' has no value")
        end
        variables
      end

      def extractexe(command) = Bunraku::Native.program_of(command)

      def validatecmd(command)
        program = extractexe(command)
        return if absolute_path?(program) || resource[:path]

        raise Error, "#{shown(program)} is not qualified and no path was specified. Give its full path, or set 'path'"
      end

      private

      def secret? = %i[command onlyif unless refresh].any? { |name| resource.parameter(name)&.sensitive }
      def shown(command) = secret? ? '[command redacted]' : "'#{command}'"
    end
  end
end
