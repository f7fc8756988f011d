# frozen_string_literal: true

module Bunraku
  module Specs
    # The program holds one compile at a time. This knows which, and spares it the work that would change nothing.
    module Compiles
      # `setup` has the arguments of Native.spec_configure. Nothing in an Input may change once it is made.
      Input = Struct.new(:code, :node, :setup, :parameters, :trusted, :facts, :other_influences)

      class << self
        # Neighbouring examples mostly ask for the same one.
        def catalog(input)
          @catalog = nil unless @input == input
          return @catalog.tap { Pretence.follow(input.facts) } if @catalog

          compile(input)
          @catalog = Catalog.new(input)
        end

        # A compile whose scope the caller may change.
        def scope(input)
          compile(input)
          Compilation.current.topscope
        end

        # For a catalog that a spec has kept while it made another.
        def resume(input) = (compile(input) unless @input.equal?(input))

        # Ends the compile, and leaves an empty scope with this machine's facts.
        def rest(setup)
          configure(setup)
          Native.spec_rest if @input
          forget
        end

        private

        def compile(input)
          forget
          configure(input.setup)
          Native.spec_facts(input.facts) unless @facts.equal?(input.facts)
          @facts = input.facts
          Pretence.follow(input.facts)
          failure = Native.spec_compile(input.code, input.node, input.parameters, input.trusted)
          Logs.take_from_program
          Failure.raise_as_puppet(*failure, suffix: " on node #{input.node}") if failure
          @input = input
        end

        def configure(setup)
          return if setup == @setup

          @setup = nil
          switched = Native.spec_configure(*setup)
          @setup = setup
          return unless switched

          Libraries.follow_module_path
          Puppet::Node::Environment.forget_current
        end

        def forget
          @input = @catalog = nil
          return if Puppet.autoload?(:Type)

          Puppet::Type.eachtype { |type| type.defaultprovider = nil }
          Agent.forget_resources
        end
      end
    end
  end
end
