# frozen_string_literal: true

module Puppet
  module Parser
    # `scope` in a template, and `self` in a 3.x function.
    class Scope
      include Functions::Defined
      include Util::Errors
      include Util::Logging

      Native = Bunraku::Native
      UNSET = Object.new.freeze
      ALWAYS_KNOWN = /\A(?:module_name|caller_module_name|\d+)\z/
      private_constant :Native, :UNSET, :ALWAYS_KNOWN

      def self.true?(value) = !['', :undef, nil, false].include?(value)

      def self.number?(value)
        return value if value.is_a?(Numeric)

        Integer(value, exception: false) || Float(value, exception: false) if value.is_a?(String)
      end

      attr_reader :id

      def initialize(id)
        @id = id
      end

      def lookupvar(name, _options = nil)
        raise ParseError, "a variable's name must be a String, not #{name.inspect}" unless name.is_a?(String)

        value = Native.variable(@id, name, UNSET)
        UNSET.equal?(value) ? variable_not_found(name) : value
      end
      alias [] lookupvar

      def setvar(name, value, _options = nil)
        Native.assign(@id, name, value)
        value
      end
      alias []= setvar

      def include?(name) = !Native.variable(@id, name, nil).nil?
      def exist?(name) = Native.variable?(@id, name)
      def bound?(name) = Native.own_variables(@id).key?(name)
      def undef_as(substitute, value) = value.nil? || value == :undef ? substitute : value

      def to_hash(recursive = true, include_undef = false)
        variables = recursive ? Native.variables(@id) : Native.own_variables(@id).compact
        include_undef ? variables.merge(Native.own_variables(@id)) : variables
      end

      def has_local_variable?(name) = bound?(name)
      def get_local_variable(name) = Native.own_variables(@id)[name]

      # Frames of local variables. One that is left open ends when the function or template returns.
      def new_ephemeral(local = false) = (Native.open_frame(@id, true) if local)
      def ephemeral_level = Native.open_frame_count
      def pop_ephemerals(level) = Native.keep_frames(level)

      def ephemeral_from(variables, *)
        new_ephemeral(true)
        variables.each { |name, value| setvar(name, value) }
      end

      def with_guarded_scope
        level = ephemeral_level
        yield
      ensure
        pop_ephemerals(level) if level
      end

      def with_local_scope(variables)
        with_guarded_scope do
          ephemeral_from(variables)
          yield self
        end
      end

      def without_ephemeral_scopes
        with_guarded_scope do
          Native.open_frame(@id, false)
          yield self
        end
      end

      def with_global_scope(&) = find_global_scope.without_ephemeral_scopes(&)

      def lookupdefaults(type)
        Native.defaults(@id, type.to_s).to_h { |name, value| [name.to_sym, Resource::Param.new(name:, value:)] }
      end

      def call_function(name, arguments, &block)
        Native.call_function(@id, name.to_s, [*arguments], Bunraku::Lambda.describe(block))
      end

      def compiler = Bunraku::Compilation.current
      def catalog = compiler.catalog
      def environment = Node::Environment.current
      def findresource(type, title = nil) = catalog.resource(type, title)
      def resource = Bunraku::Compilation.resource(Native.scope_resource(@id))
      def source = @source ||= Puppet::Resource::Type.new(*Native.scope_source(@id))
      def parent = Bunraku::Compilation.scope(Native.parent_scope(@id))
      def parent_module_name = parent&.source&.module_name
      def find_global_scope = Bunraku::Compilation.scope(Native.global_scope(@id))
      def enclosing_scope = parent&.find_global_scope
      def inherited_scope = source.parent_type&.then { |definition| class_scope(definition) }
      def find_hostclass(name) = Puppet::Resource::Type.find_hostclass(name)
      def find_definition(name) = Puppet::Resource::Type.find_definition(name)
      def lookuptype(name) = find_definition(name) || find_hostclass(name)
      def is_topscope? = parent.nil?
      def is_classscope? = resource.type == 'Class'
      def is_nodescope? = resource.type == 'Node'

      def class_scope(definition)
        Bunraku::Compilation.scope(Native.class_scope(definition.respond_to?(:name) ? definition.name : definition))
      end

      def to_s = Native.scope_label(@id)
      alias inspect to_s

      def method_missing(method, *arguments)
        return super unless method.start_with?('function_')

        name = method.to_s.delete_prefix('function_')
        return __send__(method, *arguments) if Functions.function(name)
        raise NoMethodError, "there is no function named '#{name}'" unless Native.function?(name)

        raise NoMethodError, "'#{name}' cannot be called as #{method}; write call_function('#{name}', [...])"
      end

      def respond_to_missing?(*) = false

      private

      # Modules probe for a variable by catching this symbol.
      def variable_not_found(name)
        throw :undefined_variable unless ALWAYS_KNOWN.match?(name.delete_prefix('::'))
      rescue UncaughtThrowError
        problem = ["Undefined variable '#{name}'", *Native.legacy_fact_hint(name)].join('; ')
        raise ArgumentError, problem if Puppet[:strict] == :error
        return if Puppet[:strict] == :off

        Puppet.warn_once('undefined_variables', name, problem, *Pops::PuppetStack.top_of_stack)
        nil
      end
    end
  end
end
