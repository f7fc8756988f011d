# frozen_string_literal: true

module Bunraku
  module Agent
    # A program in a session of its own, so that it cannot prompt on our terminal or be hit by a key meant for us.
    class Child
      class TooSlow < StandardError; end
      class TooMuchOutput < StandardError; end

      POLL_SECONDS = 0.05

      # Runs the block, which must `exec`, in the child. It is given the pipe that `finish` reads, and the words and
      # further descriptors for `exec`. A shell gets a command that is `sensitive` or holds a secret on a descriptor.
      def self.start(words, sensitive: false)
        hidden, descriptor = Native.hide_secret_command(words, sensitive) if sensitive || Native.secrets?
        return fork_with_pipe { |output| yield output, words, {} } unless hidden

        # For a command line, Ruby calls its shell "sh".
        hidden[0] = [hidden[0], 'sh'] if words.size == 1 && hidden[0] == '/bin/sh'
        IO.open(descriptor) { |script| fork_with_pipe { |output| yield output, hidden, { 3 => script } } }
      end

      private_class_method def self.fork_with_pipe
        reader, writer = IO.pipe(binmode: true)
        pid = Process.fork do
          Process.setsid
          yield writer
        rescue Exception => e # rubocop:disable Lint/RescueException -- nothing may unwind into the parent's frames
          writer.write("cannot run the command: #{e.message}\n")
        ensure
          exit!(1)
        end
        new(pid, reader)
      ensure
        writer&.close
      end

      def initialize(pid, reader)
        @pid = pid
        @reader = reader
        @output = String.new
      end

      # The output and the exit status. If `seconds` pass, the output passes its limit or Timeout cuts the wait short,
      # the program is told to end.
      def finish(seconds = nil)
        status = wait(seconds && (now + seconds))
        [@output.force_encoding(Encoding::UTF_8), status.exitstatus]
      ensure
        @reader.close
        abandon unless status
      end

      private

      # A daemon that the program starts may hold the pipe open for ever, so the program's own end is what counts.
      def wait(deadline)
        while drain
          _, status = Process.wait2(@pid, Process::WNOHANG)
          return status.tap { drain } if status
          raise TooSlow if deadline && now > deadline

          IO.select([@reader], nil, nil, POLL_SECONDS)
        end
        await_exit(deadline)
      end

      # For a program that has closed its output, and may yet run on.
      def await_exit(deadline)
        until (status = Process.wait2(@pid, deadline ? Process::WNOHANG : 0)&.last)
          raise TooSlow if now > deadline

          sleep 0.001
        end
        status
      end

      # Takes what the pipe holds now. False once it is closed.
      def drain
        chunk = @reader.read_nonblock(1 << 20, exception: false)
        keep(chunk) if chunk.is_a?(String)
        !chunk.nil?
      end

      def keep(chunk)
        @limit ||= Native.largest_output
        if @output.bytesize + chunk.bytesize > @limit
          @output.clear
          raise TooMuchOutput, "its output is larger than #{@limit >> 20} MiB"
        end
        @output << chunk
        chunk.clear # Frees it now; the collector would let many gather.
      end

      def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)

      def abandon
        Process.kill(:TERM, -@pid)
        Process.detach(@pid)
      rescue Errno::ESRCH
        nil
      end
    end
  end
end
