# frozen_string_literal: true

module Bunraku
  # The Ruby end of a run. The engine has every resource, native or not, and both sides know each by a number.
  module Agent
    Bunraku.autoloads(
      self, 'bunraku/agent',
      Catalog: 'catalog', Command: 'command', Driver: 'driver', Finder: 'finder', Link: 'link',
      ProviderDriver: 'provider_driver', Secrets: 'secrets', WholeFiles: 'whole_files'
    )

    @resources = {}

    class << self
      def catalog = @catalog ||= Catalog.new
      def remember(id, resource) = @resources[id] = resource

      # The resource with a number. A native one gets its face on first use.
      def resource(id, type = nil, title = nil)
        return unless id

        @resources[id] ||= begin
          type, title = Native.resource_identity(id) unless type
          Types::Core.face_of(Link.new(id), type, title)
        end
      end

      # The number of a resource. One that Ruby has made is handed to the engine first.
      def id_of(resource) = (resource.bunraku_link || Driver.adopt(resource)).id
    end
  end
end
