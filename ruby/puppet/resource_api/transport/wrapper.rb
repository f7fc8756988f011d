# frozen_string_literal: true

require_relative '../transport'

module Puppet
  module ResourceApi
    module Transport
      # Makes a transport serve as a network device.
      class Wrapper
        attr_reader :transport, :schema

        def self.deep_symbolize(value)
          case value
          when Hash then value.to_h { |key, item| [key.to_sym, deep_symbolize(item)] }
          when Array then value.map { |item| deep_symbolize(item) }
          else value
          end
        end

        # `source` is a transport, its connection info, or the URL of a file that holds that.
        def initialize(name, source)
          if source.is_a?(String)
            source = Wrapper.deep_symbolize(Util::NetworkDevice::Simple::Device.read_config(source))
          end
          @transport = source.is_a?(Hash) ? Transport.connect(name, source) : source
          @schema = Transport.list[name]
        end

        def facts = @transport.facts(PuppetContext.new(@schema))
        def respond_to_missing?(name, _private) = @transport.respond_to?(name)
        def method_missing(name, ...) = @transport.respond_to?(name) ? @transport.public_send(name, ...) : super
      end
    end
  end
end
