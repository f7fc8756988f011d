# frozen_string_literal: true

module Puppet
  module Pops
    # Every loader sees the whole environment, so one stands for them all.
    module Loaders
      class LoaderError < Puppet::Error; end

      class << self
        def loaders = self
        def environment = Node::Environment.current

        %i[private_environment_loader public_environment_loader static_loader puppet_system_loader catalog_loader
           runtime3_type_loader find_loader []].each { |name| define_method(name) { |*| Loader } }

        def public_loader_for_module(name) = (Loader if Module.find(name))
        alias private_loader_for_module public_loader_for_module
      end
    end
  end
end
