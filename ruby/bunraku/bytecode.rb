# frozen_string_literal: true

module Bunraku
  # The files of this tree, compiled when the program is built: parsing them would take a tenth of a cold compile.
  # A file whose bytecode is absent, or is of another source, path or Ruby, is read in the usual way.
  module Bytecode
    TREE = "#{File.dirname(__dir__)}/".freeze

    class << self
      # What a file of bytecode starts with.
      def stamp(path, source) = "#{RUBY_DESCRIPTION}\n#{path}\n#{source.bytesize}\n".b << source
      def compiled_path(directory, path) = "#{directory}/#{path.delete_prefix(TREE).tr('/', '-')}c"

      def read(path)
        stored = File.binread(compiled_path(@directory ||= Native.bytecode_directory, path))
        expected = stamp(path, File.binread(path))
        RubyVM::InstructionSequence.load_from_binary(stored.byteslice(expected.size..)) if stored.start_with?(expected)
      rescue SystemCallError
        nil
      end

      # A file that a deploy has replaced during this run, as it was before. It keeps its path, and so is required once.
      def compile_kept(path)
        kept = defined?(Native.locate_code) ? Native.locate_code(path) : path
        return if kept == path
        raise LoadError, "cannot load such file -- #{path} (it is newer than this run)" unless File.file?(kept)

        RubyVM::InstructionSequence.compile(File.read(kept, encoding: 'utf-8'), path, path)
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
    end
  end
end

# Ruby asks this before it parses any file.
def (RubyVM::InstructionSequence).load_iseq(path)
  path.start_with?(Bunraku::Bytecode::TREE) ? Bunraku::Bytecode.read(path) : Bunraku::Bytecode.compile_kept(path)
end
