# frozen_string_literal: true

module Bunraku
  # Spares Ruby the parsing of what it has parsed before. The files of this tree are compiled when the program is built,
  # and all other code when it is first used, into the cache on disk. Bytecode serves only for the same source, path
  # and Ruby, so a tree that has been moved goes to the cache too.
  module Bytecode
    TREE = "#{File.dirname(__dir__)}/".freeze

    class << self
      # What a file of bytecode starts with.
      def stamp(path, source) = "#{RUBY_DESCRIPTION}\n#{path}\n#{source.bytesize}\n".b << source
      def compiled_path(directory, path) = "#{directory}/#{path.delete_prefix(TREE).tr('/', '-')}c"

      # The code of a file that is being loaded, or nil to have Ruby read it in the usual way.
      def for_file(path) = (path.start_with?(TREE) ? read(path) : kept(path)) || cached_file(path)

      # A file of this tree.
      def read(path)
        stored = Native.read_ruby_file(compiled_path(@directory ||= Native.bytecode_directory, path)) or return
        source = Native.read_ruby_file(path) or return
        expected = stamp(path, source.force_encoding(Encoding::BINARY))
        revive(stored.byteslice(expected.size..)) if stored.force_encoding(Encoding::BINARY).start_with?(expected)
      ensure
        source&.clear
        expected&.clear
      end

      # What the block compiles. The strings in `key` must hold all that it depends on.
      def cached(*key)
        return yield unless Native.cache_open?

        revive(Native.read_cache(RUBY_DESCRIPTION, *key)) || yield.tap { |code| store(code, key) }
      end

      # `home` is where this tree will be when it runs: bytecode holds the paths of its files.
      def write_all(directory, home = TREE)
        Dir.mkdir(directory) unless Dir.exist?(directory)
        Dir.glob('**/*.rb', base: TREE).each do |name|
          compiled = compiled_path(directory, name)
          path = File.join(home, name)
          source = File.read(TREE + name)
          bytecode = RubyVM::InstructionSequence.compile(source, path, path).to_binary
          File.binwrite("#{compiled}.new", stamp(path, source.b) << bytecode)
          File.rename("#{compiled}.new", compiled)
        end
      end

      private

      # A file that a deploy has replaced during this run, as it was before. It keeps its path, and so is required once.
      def kept(path)
        kept = defined?(Native.locate_code) ? Native.locate_code(path) : path
        return if kept == path
        raise LoadError, "cannot load such file -- #{path} (it is newer than this run)" unless File.file?(kept)

        RubyVM::InstructionSequence.compile(File.read(kept, encoding: 'utf-8'), path, path)
      end

      def cached_file(path)
        source = (Native.read_ruby_file(path) if Native.cache_open?) or return
        real_path = File.realpath(path)
        cached('file', path, real_path, source) { RubyVM::InstructionSequence.compile(source, path, real_path) }
      rescue SyntaxError, SystemCallError, ArgumentError, EncodingError
        nil
      ensure
        source&.clear
      end

      def revive(bytecode)
        bytecode && RubyVM::InstructionSequence.load_from_binary(bytecode).tap { bytecode.clear }
      rescue RuntimeError, ArgumentError # Another build of Ruby wrote it.
        nil
      end

      def store(code, key)
        Native.write_cache(code.to_binary, RUBY_DESCRIPTION, *key)
      rescue RuntimeError, TypeError, NotImplementedError # Ruby cannot write out every literal.
        nil
      end
    end
  end
end

# Ruby asks this before it parses any file. The build runs this file without the program.
def (RubyVM::InstructionSequence).load_iseq(path)
  Bunraku::Bytecode.for_file(path) if defined?(Bunraku::Native)
end

require_relative 'skipped_types' if defined?(Bunraku::Native)
