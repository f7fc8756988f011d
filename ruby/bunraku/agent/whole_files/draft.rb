# frozen_string_literal: true

require 'English'

module Bunraku
  module Agent
    module WholeFiles
      # What becomes of one File that is open for writing. The program's Rewrite does the work on disk.
      #
      # A File that is opened to be truncated has a draft from the start. Any other gets one, with a copy of the
      # contents, when it is first changed, so that it is read under whatever lock its owner takes.
      class Draft
        # To change part of a file larger than this is to patch a database or an image, which is done in place.
        LARGEST_COPIED = 64 << 20

        # A `replacement` is a temporary file in its writer's eyes: it has a path of its own, and is never exposed.
        def initialize(file, path, flags, replacement)
          @replacement = replacement
          @file = file
          @given_path = path
          @path = path.start_with?('/') ? path.b : "#{Dir.pwd.b}/#{path.b}"
          @flags = flags
          @appends = flags.anybits?(File::APPEND)
          @earlier_error = $ERROR_INFO
        end

        def of?(path)
          !@replacement && (File.absolute_path(path).b == File.absolute_path(@path).b || File.identical?(path, @path))
        end

        def open? = WholeFiles.drafts.include?(self)

        def shown_path
          return @given_path unless @replacement && open? && !@file.closed?

          descriptor = "/proc/#{Process.pid}/fd/#{@file.fileno}"
          File.readlink(descriptor).then { |named| File.identical?(named, descriptor) ? named : descriptor }
        end

        # False if the file is not of a kind that can have a draft.
        def start(kept_bytes, mode = 0)
          @id = Native.begin_rewrite(@path, @flags, mode, kept_bytes, @replacement) or return false
          WholeFiles.drafts << self
          @absent = !File.identical?(@path, @path)
          true
        end

        def attach = Native.attach_to_draft(@id, @file.fileno)

        def before_write
          Emptying.finish
          return if @appends || open?

          @appends = @file.size > LARGEST_COPIED || !start_late(@file.size)
        end

        def before_truncate(size) = open? || start_late(size.to_int.clamp(0..))

        # Runs one of the File's own methods. A draft that lacks some of its bytes must never become the file.
        def watch
          Emptying.finish
          yield
        rescue SystemCallError => e
          raise unless open?

          raise @failure = e.class.new(@given_path), cause: nil
        end

        # Runs the block of File.open.
        def around_block
          returned = false
          yield.tap { returned = true }
        rescue Exception => e # rubocop:disable Lint/RescueException -- it is raised again
          @failure ||= e if open?
          raise
        ensure
          @interrupted = !returned
        end

        # An exception that is under way may be rescued, and a `throw` may be Timeout's or the provider's own. So a
        # file that is closed during either waits for the outcome of the request.
        def close(&)
          watch(&)
        ensure
          if !open?
            release
          elsif @failure
            abandon
            raise @failure unless unwinding?
          elsif !@interrupted && !unwinding?
            commit
          end
        end

        # Puts what has been flushed so far where others look for it.
        def expose
          return if @failure || @replacement || !open? || !(@absent || @file.closed? || @file.stat.size.positive?)

          refuse_placeholder
          Native.expose_rewrite(@id)
          @absent = false
          release if @file.closed?
        end

        def expose_name = @absent && expose
        def after_flush = @lock && expose

        # The lock must be on the file itself, and outlast any exchange of descriptors.
        def flock(operation)
          commit if open? && operation.anybits?(File::LOCK_UN)
          @lock ||= open_for_lock
          @file.flush
          @lock.flock(operation)
        end

        # A File that is still open goes on with the file itself.
        def commit
          watch { @file.flush } unless @file.closed?
          raise @failure if @failure

          refuse_placeholder
          Native.commit_rewrite(@id, (@file.fileno unless @file.closed?))
          WholeFiles.drafts.delete(self)
          @appends = true unless @lock
        ensure
          abandon if open?
          release if @file.closed?
        end

        def conclude = @failure ? abandon : commit

        def abandon
          WholeFiles.drafts.delete(self)
          close_quietly
          Native.abandon_rewrite(@id)
        rescue StandardError => e
          Puppet.err("#{@given_path} is left for the next run to restore: #{e.message}")
        ensure
          release
        end

        private

        def refuse_placeholder = Secrets.refuse_placeholder { Native.draft_adds_placeholder?(@id) }
        def unwinding? = $ERROR_INFO && !$ERROR_INFO.equal?(@earlier_error)

        def start_late(kept_bytes)
          return false unless WholeFiles.active? && File.identical?(@file, @path)

          @file.seek(@file.pos) # Empties Ruby's buffers.
          start(kept_bytes).tap { |started| attach if started }
        end

        def open_for_lock
          return @file.dup unless open?

          @absent = false
          File.for_fd(IO.sysopen(@path, File::WRONLY | File::CREAT, @file.stat.mode & 0o7777))
        end

        def close_quietly
          IO.instance_method(:close).bind_call(@file)
        rescue SystemCallError, IOError
          nil
        end

        def release
          @lock&.close
          @lock = nil
        end
      end
    end
  end
end
