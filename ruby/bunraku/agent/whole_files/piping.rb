# frozen_string_literal: true

module Bunraku
  module Agent
    module WholeFiles
      # A FileType may store its text by piping it to a program, as cron's does to `crontab -`. If the run is killed
      # first, the program takes the end of the pipe for the end of the text; and nobody looks at its exit status.
      module Piping
        class << self
          attr_reader :whole

          # In the block, a program that IO.popen starts for writing gets all of its input or none, and must succeed.
          def all_or_nothing
            outer = @whole
            @whole = true
            yield
          ensure
            @whole = outer
          end

          def feed(command, options)
            IO.open(Native.open_memory_file, 'w+', **options.slice(:encoding, :external_encoding)) do |input|
              yield(input).tap do
                input.rewind
                output = IO.popen(*command, 'r', err: %i[child out], **options, in: input, &:read)
                next if Process.last_status.success?

                raise Puppet::ExecutionFailure, "Execution of '#{Array(command.last).join(' ')}' returned " \
                                                "#{Process.last_status.exitstatus}: #{output.scrub.strip}"
              end
            end
          end
        end

        def popen(*arguments, **options, &block)
          WholeFiles.before_program
          return super unless Piping.whole && block && %w[w wb].include?(arguments.last)

          Piping.feed(arguments[...-1], options, &block)
        end
      end
    end
  end
end
