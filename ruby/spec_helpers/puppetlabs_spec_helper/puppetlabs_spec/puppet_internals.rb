# frozen_string_literal: true

module PuppetlabsSpec
  module PuppetInternals
    module_function

    def node(parts = {})
      environment = Puppet::Node::Environment.create(parts[:environment] || 'test', [])
      Puppet::Node.new(parts[:name] || 'testinghost', parts[:options].to_h.merge(environment:))
    end

    %i[compiler function_method resource scope].each do |name|
      define_singleton_method(name) do |*|
        raise NotImplementedError, "PuppetlabsSpec::PuppetInternals.#{name} needs Puppet's own compiler: describe " \
                                   'the function in spec/functions, where `scope` and `subject` are provided'
      end
    end
  end
end
