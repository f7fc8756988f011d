# frozen_string_literal: true

module Bunraku
  # An ERB template that the program has translated to Ruby. It becomes a method, so that it is parsed once.
  class Template
    Wrapper = Puppet::Parser::TemplateWrapper

    # `path` is nil for an inline template, which is not cached: its text may be one node's secret.
    def initialize(program, path)
      @path = path
      (path ? Bytecode.cached('template', path, program) { compile(program) } : compile(program)).eval
      @method = Wrapper.instance_method(:__template__)
      Wrapper.remove_method(:__template__)
    rescue SyntaxError
      # A method cannot define a constant or a class, but a template can. A real mistake is raised again when it runs.
      @program = program
    end

    # `bindings` holds each value and then its instance variable's name.
    def render(scope, bindings)
      wrapper = Wrapper.new(Compilation.scope(scope), @path)
      position = 0
      while (name = bindings[position + 1])
        wrapper.instance_variable_set(name, bindings[position])
        position += 2
      end
      text = @program ? wrapper.evaluate_program(@program) : @method.bind_call(wrapper)
      text.is_a?(String) ? text : [text].join
    end

    private

    def compile(program)
      path = @path || '(inline template)'
      definition = "class Puppet::Parser::TemplateWrapper; def __template__\n#{program}\nend end"
      RubyVM::InstructionSequence.compile(definition, path, path, 0)
    end
  end
end
