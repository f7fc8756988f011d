# frozen_string_literal: true

module Puppet
  # What `Puppet.lookup` finds.
  module Context
    class UndefinedBindingError < Error; end
    class StackUnderflow < Error; end

    # `$trusted`, as an object.
    TrustedInformation = Struct.new(:authenticated, :certname, :extensions, :hostname, :domain, :external) do
      def self.from(data) = new(*data.values_at(*members.map(&:to_s)))

      def self.local(node)
        name = node && node.parameters['clientcert']
        new('local', name, {}, *name.to_s.split('.', 2).values_at(0, 1), {})
      end

      def to_h = super.transform_keys(&:to_s)
    end

    # `Puppet.runtime`.
    class Runtime
      def initialize = clear
      def clear = @services = { facter: -> { Facter }, http: -> { HTTP::Client.new } }

      def [](name)
        service = @services.fetch(name) { raise ArgumentError, "Puppet.runtime has no service #{name.inspect}" }
        service.is_a?(Proc) ? @services[name] = service.call : service
      end

      def []=(name, service)
        @services[name] = service
      end
    end

    ALWAYS = {
      current_environment: -> { Node::Environment.current },
      root_environment: -> { Node::Environment.current },
      environments: -> { Node::Environment },
      rich_data: -> { Puppet[:rich_data] },
      ssl_context: -> { Puppet.runtime[:http].default_ssl_context },
      http_session: -> { @http_session ||= Puppet.runtime[:http].create_session }
    }.freeze

    WHILE_COMPILING = {
      global_scope: lambda(&:topscope),
      loaders: lambda(&:loaders),
      trusted_information: ->(compiler) { TrustedInformation.from(compiler.topscope['trusted']) }
    }.freeze

    @stack = [{}]

    class << self
      def lookup(key)
        return overridden(key) if @stack.last.key?(key)
        return ALWAYS[key].call if ALWAYS.key?(key)
        return WHILE_COMPILING[key].call(Bunraku::Compilation.current) if WHILE_COMPILING.key?(key) && compiling?
        return yield if block_given?

        raise UndefinedBindingError, "Puppet.lookup has no #{key.inspect} here"
      end

      def overridden(key) = @stack.last[key].then { |value| value.is_a?(Proc) ? @stack.last[key] = value.call : value }
      def push(bindings, _description = nil) = @stack.push(@stack.last.merge(bindings)).then { nil }
      def pop = @stack.size > 1 ? @stack.pop.then { nil } : raise(StackUnderflow, 'no context has been pushed')

      def reset
        @stack = [{}]
        @http_session = nil
      end

      def override(bindings, _description = nil)
        outer = @stack.dup
        push(bindings)
        yield
      ensure
        @stack = outer
      end

      def compiling? = defined?(Bunraku::Native.compile_number) && !Bunraku::Native.compile_number.nil?
    end
  end
end
