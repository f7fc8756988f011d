# frozen_string_literal: true

module Bunraku
  module Agent
    # Gives a file new contents so that it is whole, old or new, whenever the run is killed or the disk fills.
    module WholeFile
      # The file can be written but not replaced: it is a mount point, or its folder or its owner is not ours to use.
      CANNOT_REPLACE = [Errno::EBUSY, Errno::EACCES, Errno::EPERM, Errno::EROFS, Errno::EXDEV].freeze

      class << self
        # A link is followed. An existing file keeps its owner, mode and extended attributes.
        def write(path, text, new_mode)
          path = File.realdirpath(path)
          old = File.stat(path) if File.exist?(path)
          return File.binwrite(path, text) if old && !(old.file? && old.nlink == 1 && File.writable?(path))

          replace(path, text, old, new_mode)
        rescue *CANNOT_REPLACE
          raise unless old

          File.binwrite(path, text)
        end

        private

        def replace(path, text, old, new_mode)
          draft = "#{File.dirname(path)}/.bunraku-#{Random.urandom(8).unpack1('H*')}"
          File.open(draft, File::WRONLY | File::CREAT | File::EXCL | File::BINARY, old ? 0o600 : new_mode) do |file|
            file.write(text)
            inherit(file, path, old) if old
            file.fsync
            File.rename(draft, path)
          ensure
            File.unlink(draft) if File.exist?(draft)
          end
        end

        def inherit(file, path, old)
          file.flush
          file.chown(old.uid, old.gid)
          file.chmod(old.mode & 0o7777)
          Native.copy_extended_attributes(path, file.fileno)
        end
      end
    end
  end
end
