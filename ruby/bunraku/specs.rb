# frozen_string_literal: true

module Bunraku
  # What lies behind `bunraku rspec`. The API that suites call is in spec_helpers/.
  module Specs
    Bunraku.autoloads(
      self, 'bunraku/specs',
      Catalog: 'catalog', Compiles: 'compiles', Failure: 'failure', Isolation: 'isolation',
      PackedError: 'packed_error', Parallel: 'parallel', Pretence: 'pretence', Resource: 'resource', Runner: 'runner',
      Worker: 'worker'
    )

    class << self
      # For the specs that name none.
      attr_reader :module_path

      # Takes the members of the program's `Suite`, and gives the exit status.
      def run(suite)
        @module_path = suite['module_path']
        $PROGRAM_NAME = 'rspec'
        ARGV.replace(suite['arguments'])
        Native.spec_log_to_console(false)
        load_rspec
        Runner.start(suite)
      rescue SystemExit => e
        e.status
      ensure
        Native.spec_log_to_console(true)
      end

      private

      def load_rspec
        require 'rubygems'
        $LOAD_PATH.unshift("#{ROOT}/spec_helpers")
        require 'rspec/core'
      rescue LoadError
        raise Puppet::Error, "the gem rspec is not installed for Ruby #{RUBY_VERSION}: install the package " \
                             'ruby-rspec (Debian, Ubuntu) or rubygem-rspec (Fedora, EPEL), or `gem install rspec`'
      end
    end
  end
end
