# frozen_string_literal: true

module Puppet
  module Parser
    # `self` in an ERB template.
    class TemplateWrapper
      include Util
      include Util::Logging

      def initialize(scope, file = nil)
        @__scope__ = scope
        @__file__ = file
      end

      def scope = @__scope__
      def file = @__file__
      def has_variable?(name) = scope.include?(name.to_s)
      def classes = scope.catalog.classes
      def all_tags = scope.catalog.tags
      def script_line = caller_locations.find { |frame| frame.path == (file || '(inline template)') }&.lineno
      def to_s = "template[#{file || 'inline'}]"
      # The instance variables may hold secrets, and errors quote this.
      alias inspect to_s

      # These two are for functions that render a template themselves.
      def file=(name)
        @__file__ = Files.find_template(name) or raise ParseError, "there is no template '#{name}'"
      end

      def result(text = nil)
        bind_remaining_variables
        evaluate_program(Util.create_erb(text || FileSystem.read_preserve_line_endings(file)).src, 0)
      end

      def evaluate_program(program, line = 1) = empty_binding.eval(program, file || '(inline template)', line)

      private

      def empty_binding = binding
      def log_source = to_s

      def bind_remaining_variables
        scope.to_hash.each do |name, value|
          variable = "@#{name.tr('^a-zA-Z0-9_', '_')}"
          instance_variable_set(variable, value) unless name.match?(/\A\d/) || instance_variable_defined?(variable)
        end
      end

      def method_missing(name, *arguments)
        return super unless arguments.empty? && name.match?(/\A\w+\z/) && scope.exist?(name.to_s)

        raise NameError, "a template cannot read the variable '#{name}' by its bare name, as it could in Puppet 3; " \
                         "write @#{name} or scope['#{name}']"
      end

      def respond_to_missing?(*) = false

      # A template is given only the variables that it names, so a method that another template defined may lack some.
      borrowed = ::Module.new
      prepend borrowed
      define_singleton_method(:method_added) do |name|
        next if name.start_with?('__template_')

        home = caller_locations(1, 1).first.path
        borrowed.define_method(name) do |*arguments, **options, &block|
          bind_remaining_variables unless home == file
          super(*arguments, **options, &block)
        end
      end
    end
  end
end
