# frozen_string_literal: true

module RSpec::Puppet
  # Which of a module's resources some `contain_` matcher has looked at.
  class Coverage
    ALWAYS_THERE = ['Stage[main]', 'Class[Settings]', 'Class[main]', 'Node[default]'].freeze

    class << self
      attr_writer :instance

      def instance = @instance ||= new

      %i[add add_filter add_filter_regex add_from_catalog cover! filters filters_regex report! results].each do |name|
        define_method(name) { |*arguments| instance.public_send(name, *arguments) }
      end
    end

    attr_accessor :filters, :filters_regex

    def initialize(filters = ALWAYS_THERE, filters_regex = [])
      @filters = filters.dup
      @filters_regex = filters_regex.dup
      @filtered = {}
      @declared = {}
      @touched = {}
    end

    def add(resource) = @declared[resource.to_s] = true
    def cover!(resource) = @touched[resource.to_s] = true
    def filtered?(resource) = filters.include?(resource.to_s) || filters_regex.any? { |one| one.match?(resource.to_s) }

    def add_filter(type, title)
      @filtered[[type, title]] ||=
        filters << "#{capitalize(type)}[#{type.to_s.casecmp?('class') ? capitalize(title) : title}]"
    end

    # The pattern is for the title.
    def add_filter_regex(type, pattern)
      unless pattern.is_a?(Regexp)
        raise ArgumentError,
              "the filter for #{type} must be a Regexp, not #{pattern.inspect}"
      end

      filters_regex << TitleFilter.new("#{capitalize(type)}[", pattern)
    end

    TitleFilter = Struct.new(:opening, :pattern) do
      def match?(ref) = ref.start_with?(opening) && pattern.match?(ref[opening.size...-1])
    end

    # With the name of a module, only what its own manifests declare.
    def add_from_catalog(catalog, name)
      catalog.take_coverable(name, name && manifest_directories(name))&.each { |ref| add(ref) }
    end

    # A worker counts on its own, and the parent adds that up.
    def blank = Coverage.new(filters, filters_regex)
    def to_data = [filters, filters_regex, @declared, @touched]

    def merge((more_filters, more_patterns, declared, touched))
      filters.replace(filters | more_filters)
      filters_regex.replace(filters_regex | more_patterns)
      @declared.update(declared)
      @touched.update(touched)
    end

    def results
      refs = (@declared.keys - filters).reject { |ref| filters_regex.any? { |filter| filter.match?(ref) } }
      counted = refs.to_h { |ref| [ref, @touched.key?(ref)] }
      untouched = counted.reject { |_, touched| touched }.keys.sort
      touched = counted.size - untouched.size
      share = format('%5.2f', counted.empty? ? 100 : 100.0 * touched / counted.size)
      lines = ["Total resources:   #{counted.size}", "Touched resources: #{touched}", "Resource coverage: #{share}%"]
      lines.push('', 'Untouched resources:', *untouched.map { |ref| "  #{ref}" }) if untouched.any?
      { total: counted.size, touched:, untouched: untouched.size, coverage: share, text: lines.join("\n"),
        resources: counted.transform_values { |value| { touched: value } } }
    end

    # Prints the report, and adds an example that fails below `least` percent.
    def report!(least = nil)
      least ||= 0
      unless (0..100).cover?(least)
        raise ArgumentError,
              "the least coverage must be from 0 to 100, not #{least.inspect}"
      end

      report = results
      group = RSpec.describe('Code coverage')
      group.example("must cover at least #{least}% of resources") { expect(report[:coverage].to_f).to be >= least.to_f }
      RSpec.world.non_example_failure = true if group.run(RSpec.configuration.reporter) == false
      puts "\n\nCoverage Report:\n\n#{report[:text]}"
    end

    private

    def capitalize(name) = name.to_s.split('::').map(&:capitalize).join('::')

    def manifest_directories(name)
      (@directories ||= {})[[Settings.module_path, name]] ||=
        Settings.module_directories.map { |directory| File.join(directory, name, 'manifests') }
    end
  end
end
