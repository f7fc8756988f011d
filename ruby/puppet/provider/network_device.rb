# frozen_string_literal: true

module Puppet
  class Provider
    # The parent of providers for a remote device. A child defines `device(url)` and `lookup(device, name)` on its
    # class, and makes the changes in `flush`.
    class NetworkDevice < Provider
      class << self
        def device(_url) = raise(DevError, "the provider #{name} does not define `device`")
        def lookup(_device, _name) = raise(DevError, "the provider #{name} does not define `lookup`")
        def instances = []

        def prefetch(resources)
          resources.each do |name, resource|
            remote = Util::NetworkDevice.current || device(resource[:device_url])
            found = lookup(remote, name)
            resource.provider = new(remote, found ? found.merge(ensure: :present) : { ensure: :absent })
          end
        end
      end

      attr_accessor :device

      def initialize(device, *arguments)
        super(*arguments)
        @device = device
        @properties = properties
      end

      def properties = @property_hash.dup
      def former_properties = @properties.dup
      def exists? = @property_hash[:ensure] != :absent
      def destroy = @property_hash[:ensure] = :absent
      def flush = @property_hash.clear

      def create
        @property_hash[:ensure] = :present
        resource.properties.each { |property| @property_hash[property.name] = property.should if property.should }
      end
    end
  end
end
