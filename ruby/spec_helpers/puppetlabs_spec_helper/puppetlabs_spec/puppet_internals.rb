# frozen_string_literal: true

module PuppetlabsSpec
  module PuppetInternals
    module_function

    def node(parts = {})
      environment = Puppet::Node::Environment.create(parts[:environment] || 'test', [])
      Puppet::Node.new(parts[:name] || 'testinghost', parts[:options].to_h.merge(environment:))
    end

    def compiler(parts = {}) = Puppet::Parser::Compiler.new(parts[:node] || PuppetInternals.node)
    def resource(_parts = {}) = raise(Bunraku::Specs::MissingAPI, 'Puppet::Resource::Type.new')

    def scope(*)
      raise NotImplementedError, 'puppetlabs_spec_helper 9 has no PuppetInternals.scope: write ' \
                                 'Puppet::Parser::Scope.new(PuppetlabsSpec::PuppetInternals.compiler)'
    end

    def function_method(name, parts = {})
      within = parts[:scope] || scope
      Puppet::Parser::Functions.function(name).then { |found| within.method(found) if found }
    end
  end
end
