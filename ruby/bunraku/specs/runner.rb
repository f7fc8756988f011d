# frozen_string_literal: true

module Bunraku
  module Specs
    # RSpec's own runner, with our choice of files and with workers.
    class Runner < RSpec::Core::Runner
      # Other modules' specs, and those that Beaker, Litmus or Serverspec run on real machines.
      NOT_UNIT_TESTS = %w[fixtures acceptance system].freeze

      class << self
        def start(suite)
          disable_autorun!
          trap_interrupt
          # As arguments, since --bisect makes runners of its own from them.
          arguments = ['--require', 'rspec-puppet', *with_files(suite['arguments'])]
          options = RSpec::Core::ConfigurationOptions.new(arguments)
          other_runner = options.options[:runner]
          other_runner ? other_runner.call(options, $stderr, $stdout).to_i : new(options, suite).run($stderr, $stdout)
        end

        private

        # RSpec would search all of spec/, where the module's link to itself leads round in a circle.
        def with_files(arguments)
          options = RSpec::Core::ConfigurationOptions.new(arguments.dup).options
          given = options[:files_or_directories_to_run].to_a
          whole = given.all? { |path| File.expand_path(path) == File.expand_path('spec') }
          chosen = whole && !options.key?(:pattern) && !options.key?(:default_path) ? unit_tests : []
          chosen.empty? ? arguments : chosen + (arguments - given)
        end

        def unit_tests
          paths = Dir.glob('spec/{*/,*_spec.rb}').map { |path| path.chomp('/') }
          left_out, chosen = paths.partition { |path| NOT_UNIT_TESTS.include?(File.basename(path)) }
          left_out.delete('spec/fixtures')
          left_out.each { |path| warn "#{path}/ needs real machines, and runs only if you name it" }
          chosen
        end
      end

      def initialize(options, suite)
        super(options)
        @jobs, @only_files, @watching = suite.values_at('jobs', 'only_files', 'watching')
      end

      def configure(errors, output)
        configuration.fail_if_no_examples = !options.options[:only_failures]
        configuration.backtrace_exclusion_patterns.push(/\A#{Regexp.escape(ROOT)}/, /\A<internal:/)
        # Before what .rspec requires.
        options.options[:requires].unshift('rspec-puppet').uniq!
        super
        configuration.files_to_run &= @only_files if @only_files
      end

      def run(errors, output) = super.tap { MissingAPISummary.print(configuration, errors) }

      def run_specs(groups)
        together = groups.select { |group| group.descendant_filtered_examples.any? }
        in_workers = @watching || (@jobs > 1 && together.size > 1 && !configuration.dry_run?)
        super(in_workers ? [Parallel.new(together, @jobs)] : groups)
      end
    end
  end
end
