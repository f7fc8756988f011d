# frozen_string_literal: true

module Bunraku
  module Agent
    module WholeFiles
      # A provider may rewrite a file by `File.truncate(path, 0)` and an append. So the truncation waits until something
      # could see it, and if the file is opened for writing first, that File truncates instead, and so has a draft.
      module Emptying
        class << self
          def postpone(path) = @file = File.for_fd(IO.sysopen(path, File::WRONLY))

          # Whether the truncation of this path was waiting. It is then the caller's to do.
          def take_over(path) = @file && File.identical?(@file, path) && cancel

          def finish
            @file&.truncate(0)
          ensure
            cancel if @file
          end

          def cancel
            return true unless @file

            @file.close
            @file = nil
            true
          end
        end

        def truncate(path, size)
          return super unless WholeFiles.active? && size.eql?(0) && File.file?(path)

          Emptying.postpone(path)
          0
        end
      end
    end
  end
end
