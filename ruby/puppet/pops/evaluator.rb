# frozen_string_literal: true

module Puppet
  module Pops
    module Evaluator
      # Finds resource types by name.
      module Runtime3ResourceSupport
        def self.find_resource_type(_scope, name) = Puppet::Resource::Type.find_resource_type(name)
        def self.find_hostclass(_scope, name) = Puppet::Resource::Type.find_hostclass(name)

        def self.find_resource_type_or_class(scope, name)
          find_resource_type(scope, name) || find_hostclass(scope, name)
        end
      end
    end
  end
end
