# frozen_string_literal: true

module Bunraku
  # The Ruby end of a run. The engine has every resource, native or not, and both sides know each by a number.
  module Agent
    Bunraku.autoloads(
      self, 'bunraku/agent',
      AdditionsAdapter: 'additions_adapter', Graph: 'graph',
      Catalog: 'catalog', Command: 'command', EngineHandle: 'engine_handle', Finder: 'finder',
      HeldWrites: 'held_writes', ProviderAdapter: 'provider_adapter', RecordStore: 'record_store',
      ResourceAdapter: 'resource_adapter', Secrets: 'secrets', WholeFiles: 'whole_files'
    )

    @resources = {}

    class << self
      def catalog = @catalog ||= Catalog.new
      def remember(id, resource) = @resources[id] = resource
      def forget_resources = @resources.clear

      # The resource with a number. A native one gets its proxy on first use.
      def resource(id, type = nil, title = nil)
        return unless id

        @resources[id] ||= begin
          type, title = Native.resource_identity(id) unless type
          Types::Core.proxy_for(EngineHandle.new(id), type, title)
        end
      end

      # The number of a resource. One that Ruby has made is handed to the engine first.
      def id_of(resource) = (resource.bunraku_handle || ResourceAdapter.adopt(resource)).id
    end
  end
end
