# frozen_string_literal: true

module Bunraku
  module Specs
    # RSpec's own runner, with our choice of files and with workers.
    class Runner < RSpec::Core::Runner
      # Other modules' specs, and those that Beaker, Litmus or Serverspec run on real machines.
      NOT_UNIT_TESTS = %w[fixtures acceptance system].freeze

      def self.start(suite)
        disable_autorun!
        trap_interrupt
        options = RSpec::Core::ConfigurationOptions.new(suite['arguments'].dup)
        other_runner = options.options[:runner]
        other_runner ? other_runner.call(options, $stderr, $stdout).to_i : new(options, suite).run($stderr, $stdout)
      end

      def initialize(options, suite)
        super(options)
        @jobs, @only_files, @watching = suite.values_at('jobs', 'only_files', 'watching')
      end

      def configure(errors, output)
        choose_files(errors)
        configuration.fail_if_no_examples = !options.options[:only_failures]
        configuration.backtrace_exclusion_patterns.push(/\A#{Regexp.escape(ROOT)}/, /\A<internal:/)
        options.options[:requires].unshift('rspec-puppet')
        super
        configuration.files_to_run &= @only_files if @only_files
      end

      def run(errors, output) = super.tap { MissingAPISummary.print(configuration, errors) }

      def run_specs(groups)
        together = groups.select { |group| group.descendant_filtered_examples.any? }
        in_workers = @watching || (@jobs > 1 && together.size > 1 && !configuration.dry_run?)
        super(in_workers ? [Parallel.new(together, @jobs)] : groups)
      end

      private

      # RSpec would search all of spec/, where the module's link to itself leads round in a circle.
      def choose_files(errors)
        given = options.options[:files_or_directories_to_run].to_a.map { |path| File.expand_path(path) }
        return unless (given - [File.expand_path('spec')]).empty? && File.directory?('spec')
        return if options.options.key?(:pattern) || options.options.key?(:default_path)

        left_out, chosen = Dir.glob('spec/{*/,*_spec.rb}').partition do |path|
          NOT_UNIT_TESTS.include?(File.basename(path))
        end
        (left_out - ['spec/fixtures/']).each do |path|
          errors.puts "#{path} needs real machines, and runs only if you name it"
        end
        options.options[:files_or_directories_to_run] = chosen.map { |path| path.chomp('/') } if chosen.any?
      end
    end
  end
end
