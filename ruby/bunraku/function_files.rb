# frozen_string_literal: true

module Bunraku
  # Runs the files in which modules define functions and data types.
  module FunctionFiles
    # What such a file defines at its top level lands here, and not among the global names.
    class Instantiator
      def self.fresh_binding = binding
    end

    OPENING = 'module Bunraku; module FunctionFiles; class Instantiator; '

    class << self
      # The function, its overloads, whether it overrides `call`, and for a preview whether it is sure to keep nothing.
      def load_modern(name, path, source)
        created = evaluate(source, path)
        unless created.is_a?(Class) && created < Puppet::Functions::Function
          raise Puppet::Error, 'the file must end with a call to Puppet::Functions.create_function'
        end
        raise Puppet::Error, "the file defines '#{created.name}' instead" unless created.name == name

        overrides_call = created.instance_method(:call).owner != Puppet::Pops::Functions::Function
        stateless = defined?(Inputs) && Inputs.stateless_backend?(source)
        [created.new(nil, Puppet::Pops::Loader), created.dispatcher.overloads, overrides_call, stateless]
      end

      def load_legacy(name, path, source)
        refuse_methods(source)
        return if Puppet::Parser::Functions.defined_by_module?(name)

        info = evaluate(source, path)
        raise Puppet::Error, 'the file must end with a call to newfunction' unless info.is_a?(Hash)
        return if info[:name] == "function_#{name}"

        raise Puppet::Error, "the file defines '#{info[:name].to_s.delete_prefix('function_')}' instead"
      end

      def load_data_type(path, source)
        definition = evaluate(source, path)
        return definition if definition.is_a?(Puppet::DataTypes::Definition)

        raise Puppet::Error, "#{path} must end with a call to Puppet::DataTypes.create_type"
      end

      private

      def evaluate(source, path)
        code = compile(source, path)
        code ? code.eval : Instantiator.fresh_binding.eval(source, path, 1)
      end

      # Only whole programs can be cached, so the source becomes a body of Instantiator, on its own lines. Nil if it
      # does not parse there, as with `__END__`.
      def compile(source, path)
        Bytecode.cached('function', path, source) do
          comments, _, code = source.b.partition(/^(?![ \t]*(?:#|\r?$))/)
          program = "#{comments}#{OPENING}#{code}\nend end end".force_encoding(Encoding::UTF_8)
          RubyVM::InstructionSequence.compile(program, path, path)
        end
      rescue SyntaxError
        nil
      end

      # Puppet refuses these, because they would leak into every other function.
      def refuse_methods(source)
        return unless source.b.match?(/(?:^|;|\bdo|\{)\s*def\s/)

        found = find_method(RubyVM::AbstractSyntaxTree.parse(source)) or return
        raise Puppet::Error, "a function of the 3.x API may not define methods, but line #{found.first_lineno} " \
                             "defines '#{found.children.grep(Symbol).first}'; use Puppet::Functions.create_function"
      end

      def find_method(node)
        return node if %i[DEFN DEFS].include?(node.type)

        node.children.grep(RubyVM::AbstractSyntaxTree::Node).lazy.filter_map { |child| find_method(child) }.first
      end
    end
  end
end
