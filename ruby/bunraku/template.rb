# frozen_string_literal: true

module Bunraku
  # An ERB template that the program has translated to Ruby. It becomes a method, so that it is parsed once.
  class Template
    Wrapper = Puppet::Parser::TemplateWrapper

    @count = 0

    def self.next_method_name = :"__template_#{@count += 1}"

    # `path` is nil for an inline template.
    def initialize(program, path)
      @path = path
      @method = Template.next_method_name
      Wrapper.class_eval("def #{@method}\n#{program}\nend", path || '(inline template)', 0) # rubocop:disable Style/EvalWithLocation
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
      text = @program ? wrapper.evaluate_program(@program) : wrapper.__send__(@method)
      text.is_a?(String) ? text : [text].join
    end
  end
end
