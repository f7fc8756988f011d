# frozen_string_literal: true

module Bunraku
  # In a preview, a path into the checkout means the tree that is being compiled, in what Ruby opens by itself too.
  module MappedPaths
    TESTS = %i[directory? exist? exists? file? readable? readable_real? writable? writable_real?].freeze
    MEASURES = %i[empty? executable? executable_real? size size? world_readable? zero?].freeze
    # The methods that take a path, by what they learn of it.
    READERS = {
      format: { File => TESTS, FileTest => TESTS, Dir => %i[exist? exists?] },
      contents: {
        IO => %i[binread copy_stream foreach read readlines], File => [*MEASURES, :stat], File::Stat => %i[new],
        FileTest => MEASURES, Dir => %i[children each_child empty? entries foreach new open]
      },
      opening: { IO => %i[sysopen], File => %i[new open] },
      glob: { Dir => %i[[] glob] }
    }.freeze

    class << self
      def name_of(path) = path.respond_to?(:to_path) && !path.respond_to?(:to_io) ? path.to_path : path

      # Descriptors, pipes and paths that are relative to something else are left as they are.
      def resolve(path)
        name = name_of(path)
        return path unless name.is_a?(String) && name.start_with?('/') && !name.include?("\0")

        (@resolved ||= {})[name] ||= Native.resolved_path(name).freeze
      end

      # Calls the block before each of these methods that `owner` has, with the arguments, which it may change. The
      # methods are replaced: a prepended one would recurse for ever under a module's `alias_method` chain.
      def intercept(owner, names, &before)
        names.each do |name|
          visibility = %i[public private].find { |kind| owner.send(:"#{kind}_method_defined?", name) } or next
          real = owner.instance_method(name)
          owner.define_method(name) do |*arguments, &block|
            before.call(arguments)
            real.bind_call(self, *arguments, &block)
          end
          owner.send(:ruby2_keywords, name)
          owner.send(visibility, name)
        end
      end

      def intercept_reads(owner, names, input)
        intercept(owner, names) do |arguments|
          @observer&.read(input, arguments)
          arguments[0] = resolve(arguments.first) unless arguments.empty?
        end
      end

      # The arguments of a method that starts a program: its words, and perhaps variables and options.
      def for_program(arguments)
        move(arguments).tap { |moved| @observer&.run(moved) }
      end

      def intercept_programs(owner, names) = intercept(owner, names) { |given| given.replace(for_program(given)) }

      # Is told of each read and each program.
      attr_writer :observer

      private

      def move(word)
        return word.map { |part| move(part) } if word.is_a?(Array)
        return moved_hash(word) if word.is_a?(Hash)

        name = name_of(word)
        name.is_a?(String) && name.valid_encoding? && !name.include?("\0") ? Native.with_paths_moved(name) : word
      end

      def moved_hash(hash)
        moved = hash.transform_values { |value| move(value) }
        Hash.ruby2_keywords_hash?(hash) ? Hash.ruby2_keywords_hash(moved) : moved
      end
    end

    READERS.each do |input, owners|
      owners.each { |owner, names| intercept_reads(owner.singleton_class, names, input) }
    end
    [Kernel, Kernel.singleton_class].each do |owner|
      intercept_reads(owner, %i[open], :opening)
      intercept_programs(owner, %i[` exec spawn system])
    end
    intercept_programs(Process.singleton_class, %i[exec spawn])
    intercept_programs(IO.singleton_class, %i[popen])
  end
end

require_relative 'inputs' if Bunraku::Native.inputs_logged?
