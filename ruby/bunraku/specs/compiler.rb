# frozen_string_literal: true

module Puppet
  module Parser
    # What a spec makes in order to have a scope: a compile of no code, for its node. It ends the one before.
    class Compiler < Bunraku::Compilation
      # Puppet::Parser::Scope. Each that a spec makes is the top scope of its compiler.
      module NewScope
        def initialize(within, _options = nil)
          of_spec = within.is_a?(Bunraku::Compilation)
          super(of_spec ? within.topscope.id : within)
          # A function that is called from this one sees the spec's mocks too.
          Bunraku::Compilation.current.scopes[id] = self if of_spec
        end
      end

      attr_reader :node

      def initialize(node, _code_id = nil)
        facts = node.facts ? node.facts.values : {}
        Bunraku::Specs::Compiles.scope(
          Bunraku::Specs::Compiles::Input.new('', node.name, RSpec::Puppet::Settings.setup_for(nil), node.parameters,
                                              RSpec::Puppet::NodeData.trusted(node.name, {}, {}), facts.dup)
        )
        super(Bunraku::Native.compile_number)
        @node = node
      end

      Scope.prepend(NewScope)
    end
  end
end
