# frozen_string_literal: true

module Bunraku
  # What lies behind `bunraku rspec`. The API that suites call is in spec_helpers/.
  module Specs
    Bunraku.autoloads(
      self, 'bunraku/specs',
      Catalog: 'catalog', Compiles: 'compiles', ExitHooks: 'exit_hooks', Failure: 'failure', Isolation: 'isolation',
      PackedError: 'packed_error', Parallel: 'parallel', Pretence: 'pretence', Resource: 'resource', Runner: 'runner',
      Worker: 'worker'
    )

    # Says where to get a library that a suite requires.
    module GemAdvice
      def explain(error)
        super
        return unless error.instance_of?(LoadError) && error.path&.match?(/\A\w/) && error.message.end_with?(error.path)

        name = error.path[%r{[^/]+}]
        return if name.start_with?('spec_helper')

        raise error.exception("#{error.message} (if it is a gem for Ruby #{RUBY_VERSION}, install the package " \
                              "ruby-#{name.tr('_', '-')} or rubygem-#{name}, or run `gem install #{name}`)")
      end
    end

    class << self
      # For the specs that name none.
      attr_reader :module_path

      def control_repository? = @control_repository

      # Takes the members of the program's `Suite`, and gives the exit status.
      def run(suite)
        @module_path, @control_repository = suite.values_at('module_path', 'control_repository')
        $PROGRAM_NAME = 'rspec'
        ARGV.replace(suite['arguments'])
        Native.spec_log_to_console(false)
        load_rspec
        ExitHooks.around { Runner.start(suite) }
      ensure
        Native.spec_log_to_console(true)
      end

      private

      def load_rspec
        require 'rubygems'
        $LOAD_PATH.unshift("#{ROOT}/spec_helpers")
        require 'did_you_mean'
        require 'rspec/core'
        SiteLibraries.singleton_class.prepend(GemAdvice)
      rescue LoadError
        raise Puppet::Error, "the gem rspec is not installed for Ruby #{RUBY_VERSION}: install the package " \
                             'ruby-rspec (Debian, Ubuntu) or rubygem-rspec (Fedora, EPEL), or `gem install rspec`'
      end
    end
  end
end
