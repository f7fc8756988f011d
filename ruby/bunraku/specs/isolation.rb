# frozen_string_literal: true

module Bunraku
  module Specs
    # Undoes what an example has changed of the process.
    module Isolation
      MODULE_FUNCTION = %r{/lib/puppet/parser/functions/[^/]+\z}

      # Specs stub a function of the 3.x API by defining it again.
      module Stubbing
        def newfunction(name, *, &body)
          Isolation.stubbing(name) unless MODULE_FUNCTION.match?(body&.source_location&.first.to_s)
          super
        end
      end

      @stubbed = []

      class << self
        def stubbing(name) = @stubbed << name
        def stubs? = @stubbed.any? || mocks?

        def start
          Puppet::Parser::Functions.forget(@stubbed.pop) until @stubbed.empty?
          @variables = ENV.to_hash
        end

        def finish
          Puppet.settings.clear
          Puppet::Context.reset
          Pretence.stop
          ENV.replace(@variables) if @variables && ENV.to_hash != @variables
        end

        private

        def mocks?
          return Mocha::Mockery.instance.mocks.any? if RSpec.configuration.mock_framework.framework_name == :mocha

          space = RSpec::Mocks.space
          space.respond_to?(:proxies) && (space.proxies.any? || space.any_instance_recorders.any?)
        end
      end

      Puppet::Parser::Functions.singleton_class.prepend(Stubbing)
    end
  end
end
