# frozen_string_literal: true

module Bunraku
  module Specs
    # Undoes what an example has changed of the process.
    module Isolation
      MODULE_FUNCTION = %r{/lib/puppet/parser/functions/[^/]+\z}
      # As in Puppet's own tests, so that a provider finds and changes nothing of this machine's Puppet.
      NO_DIRECTORIES = %i[codedir logdir publicdir rundir vardir].to_h { |name| [name, File::NULL] }
                                                                 .merge(ssldir: '$confdir/ssl').freeze

      # Specs stub a function of the 3.x API by defining it again.
      module Stubbing
        def newfunction(name, *, &body)
          Isolation.stubbing(name) unless MODULE_FUNCTION.match?(body&.source_location&.first.to_s)
          super
        end
      end

      # A function of the 4.x API is loaded once, and may keep things in its instance.
      module FunctionLoading
        def load_modern(...) = super.tap { |function, *| Isolation.functions << function }
      end

      # RSpec::Core::Example. A hook would still meet the example's mocks.
      module AfterMocks
        private

        def run_after_example
          super
        ensure
          Isolation.finish
        end
      end

      @stubbed = []

      class << self
        def functions = @functions ||= []
        def stubbing(name) = @stubbed << name
        def stubs? = @stubbed.any? || mocks?

        def mocked?(object)
          return object.mocha(false) if mocha?

          RSpec::Mocks.space.registered?(object)
        end

        # `node` is whether the example is one of rspec-puppet's, which has facts of its own.
        def start(node:)
          Puppet::Parser::Functions.forget(@stubbed.pop) until @stubbed.empty?
          functions.each { |function| renew(function) }
          @variables = ENV.to_hash
          Puppet.settings.assigned.update(NO_DIRECTORIES) { |_, given| given } unless node
          Facts.start(with_definitions: !node)
          Logs.start
          Features.start
        end

        def finish
          Puppet.settings.clear
          Puppet::Context.reset
          Puppet.runtime.clear
          Pretence.stop
          Facts.finish
          Logs.finish
          Features.finish
          Puppet::Application.clear! unless Puppet.autoload?(:Application)
          ENV.replace(@variables) if @variables && ENV.to_hash != @variables
        end

        private

        def renew(function)
          return if function.instance_variables == [:@loader]

          function.instance_variables.each { |name| function.remove_instance_variable(name) }
          function.send(:initialize, nil, Puppet::Pops::Loader)
        end

        def mocha? = RSpec.configuration.mock_framework.framework_name == :mocha

        def mocks?
          return Mocha::Mockery.instance.mocks.any? if mocha?

          space = RSpec::Mocks.space
          space.respond_to?(:proxies) && (space.proxies.any? || space.any_instance_recorders.any?)
        end
      end

      Puppet::Parser::Functions.singleton_class.prepend(Stubbing)
      FunctionFiles.singleton_class.prepend(FunctionLoading)
      RSpec::Core::Example.prepend(AfterMocks)
    end
  end
end
