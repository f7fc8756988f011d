# frozen_string_literal: true

require 'bunraku/types/native_resource_proxy'

module Bunraku
  module Specs
    # Resources of the core types, as specs make them. The engine, which holds them, knows nothing of mocks.
    module CoreResources
      # The provider that a mock of the type's `defaultprovider` gives. The real method makes a resource to find out.
      def self.mocked_default(type)
        return if @asking || !Isolation.mocked?(type)

        begin
          @asking = true
          type.defaultprovider&.name
        ensure
          @asking = false
        end
      end

      # Native code would do for real what a mock is there to prevent.
      def self.refuse_mocks(what)
        raise MissingAPI, "the Ruby of #{what}, for mocks" if !Pretence.active? && Isolation.stubs?
      end

      # The class of a native provider, or of its child, as it hands work over.
      module Tools
        def tool_runner(receiver)
          CoreResources.refuse_mocks("the provider #{native_parent.name}")
          super
        end
      end

      # A property of a core resource.
      module Syncing
        def sync
          CoreResources.refuse_mocks("the type #{resource.type}")
          super
        end
      end

      # A class or a defined resource, which is known by the reference in its name.
      module Component
        def initialize(declaration)
          declaration = self.class.hash2resource(declaration) unless declaration.is_a?(Puppet::Resource)
          super
          stand_for(bunraku_handle, declaration.type, declaration.title)
        end
      end

      def initialize(declaration)
        super
        @default_provider = CoreResources.mocked_default(self.class) unless original_parameters.key?(:provider)
      rescue Puppet::Error
        raise unless Puppet::Util::Platform.windows? && !Pretence.active?

        raise MissingAPI, "the type #{type} as it is on Windows"
      end

      def refresh
        CoreResources.refuse_mocks("the type #{type}")
        super
      end

      def [](name) = (@default_provider if name.to_sym == :provider) || super

      Types::NativeResourceProxy.prepend(self)
      Types::ComponentProxy.prepend(Component)
      Types::NativeProvider::Declaration.prepend(Tools)
      Types::NativeResourceProxy::LiveProperty.prepend(Syncing)
    end
  end
end
