# frozen_string_literal: true

module Puppet
  # File operations that take a String or a Pathname.
  module FileSystem
    class << self
      %i[exist? directory? file? executable? writable? symlink? readlink unlink stat lstat size binread chmod
         expand_path].each do |name|
        define_method(name) { |*arguments| File.public_send(name, *arguments) }
      end

      def pathname(path) = Pathname.new(path)
      alias assert_path pathname
      def path_string(path) = path.to_s
      def dir(path) = pathname(path).dirname
      def dir_string(path) = File.dirname(path)
      def dir_exist?(path) = File.exist?(File.dirname(path))
      def dir_mkpath(path) = mkpath(File.dirname(path))
      def basename(path) = pathname(path).basename
      def basename_string(path) = File.basename(path)
      def children(path) = pathname(path).children
      def mkpath(path) = FileUtils.mkdir_p(path)
      def touch(path, mtime: nil) = FileUtils.touch(path, mtime:)

      def open(path, mode, options, &) = File.open(path, options, mode, &)
      def exclusive_create(path, mode, &) = File.open(path, File::CREAT | File::EXCL | File::WRONLY, mode, &)
      def read(path, options = {}) = File.read(path, **options)
      def read_preserve_line_endings(path) = File.read(path, encoding: 'bom|utf-8')
      def each_line(path, &) = File.foreach(path, &)
      def compare_stream(path, stream) = File.open(path, 'rb') { |file| FileUtils.compare_stream(file, stream) }
      def symlink(path, link, options = {}) = FileUtils.symlink(path, link, **options)

      def exclusive_open(path, mode, options = 'r', timeout = 300)
        File.open(path, options, mode) do |file|
          Timeout.timeout(timeout, Timeout::Error, "timed out waiting to lock #{path}") { file.flock(File::LOCK_EX) }
          yield file
        end
      end

      # Yields a new file, which takes the place of `path` once it is written and synced, and `check` has accepted it.
      # It keeps the owner of the old one, and its mode unless another is given.
      def replace_file(path, mode = nil, folder: nil, check: nil)
        raise Errno::EISDIR, path.to_s if File.directory?(path)

        Tempfile.create(File.basename(path), folder || File.dirname(path)) do |file|
          yield file
          file.close
          File.open(file.path) { |written| finish(written, path, mode) }
          check&.call(file.path)
          File.rename(file.path, path)
        end
      end

      private

      def finish(file, old_path, mode)
        old = File.stat(old_path) if File.exist?(old_path)
        file.chown(old.uid, old.gid) if old && Process.euid.zero?
        file.chmod(mode || (old ? old.mode & 0o7777 : 0o640))
        file.fsync
      end
    end
  end
end
