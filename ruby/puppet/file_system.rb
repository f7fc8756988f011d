# frozen_string_literal: true

module Puppet
  # File operations that take a String or a Pathname.
  module FileSystem
    Bunraku.autoloads(self, 'puppet/file_system', Uniquefile: 'uniquefile')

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

      # Yields a new file, which takes the place of `path` once it is written and `check` has accepted it. It keeps the
      # owner of the old one, and its mode unless another is given.
      def replace_file(path, mode = nil, check: nil)
        mode ||= 0o640 unless File.exist?(path)
        Bunraku::Agent::WholeFiles.replace(path) do |file|
          # The block may close what it is given.
          file.dup.then do |copy|
            %i[path to_path].each { |name| copy.define_singleton_method(name) { file.path } }
            yield copy
          ensure
            copy.close
          end
          file.chmod(mode) if mode && file.stat.file?
          check&.call(file.path)
        end
      end
    end
  end
end
