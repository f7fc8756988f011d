# frozen_string_literal: true

module Puppet
  module Util
    # The remote device that providers manage. There is no `device` command, so only a module can set one.
    class NetworkDevice
      Bunraku.autoloads(self, 'puppet/util/network_device', Simple: 'simple/device')

      class << self
        attr_reader :current

        def set_device(_name, device) = @current = device
        def teardown = @current = nil

        # `device` has a `provider`, a `url` and `options`, as a section of device.conf has.
        def init(device)
          require "puppet/util/network_device/#{device.provider}/device"
          @current = const_get(device.provider.capitalize)::Device.new(device.url, device.options)
        end
      end
    end
  end
end
