# frozen_string_literal: true

module Puppet
  # What `Puppet.lookup` finds.
  module Context
    class UndefinedBindingError < Error; end

    # `$trusted`, as an object.
    TrustedInformation = Struct.new(:authenticated, :certname, :extensions, :hostname, :domain, :external)

    # `Puppet.runtime`.
    class Runtime
      def [](service)
        return Facter if service == :facter

        raise ArgumentError, "bunraku does not provide Puppet.runtime[#{service.inspect}]"
      end
    end

    ALWAYS = {
      current_environment: -> { Node::Environment.current },
      root_environment: -> { Node::Environment.current },
      environments: -> { Node::Environment },
      rich_data: -> { Puppet[:rich_data] }
    }.freeze

    WHILE_COMPILING = {
      global_scope: lambda(&:topscope),
      loaders: lambda(&:loaders),
      trusted_information: lambda do |compiler|
        TrustedInformation.new(*compiler.topscope['trusted'].values_at(*TrustedInformation.members.map(&:to_s)))
      end
    }.freeze

    @overrides = {}

    class << self
      def lookup(key)
        return @overrides[key] if @overrides.key?(key)
        return ALWAYS[key].call if ALWAYS.key?(key)
        return WHILE_COMPILING[key].call(Bunraku::Compilation.current) if WHILE_COMPILING.key?(key) && compiling?
        return yield if block_given?

        raise UndefinedBindingError, "Puppet.lookup has no #{key.inspect} here"
      end

      def override(bindings, _description = nil)
        outer = @overrides
        @overrides = outer.merge(bindings)
        yield
      ensure
        @overrides = outer
      end

      private

      def compiling? = !Bunraku::Native.compile_number.nil?
    end
  end
end
