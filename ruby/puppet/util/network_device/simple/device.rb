# frozen_string_literal: true

require_relative '../../network_device'

module Puppet
  module Util
    class NetworkDevice
      module Simple
        # A parent for devices whose `config` is a hash, or a HOCON file that a file: URL names.
        class Device
          def self.read_config(url)
            path = url[%r{\Afile://(/.*)}, 1] or raise Puppet::Error, "a device's configuration needs a file:/// URL"
            require 'hocon'
            Hocon.parse(File.read(path))
          end

          def initialize(url_or_config, _options = {})
            url_or_config.is_a?(String) ? @url = url_or_config : @config = url_or_config
          end

          def facts = {}
          def config = @config ||= Device.read_config(@url)
        end
      end
    end
  end
end
