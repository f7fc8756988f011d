# frozen_string_literal: true

module PuppetlabsSpec
  # The fixtures of spec/unit/thing_spec.rb are in spec/fixtures/unit/thing.
  module Fixtures
    def fixtures(*parts) = File.join(FIXTURE_DIR, *parts)

    def my_fixture_dir
      own = caller_locations.lazy.filter_map { |place| place.path[%r{/spec/(.*)_spec\.rb\z}, 1] }.first
      fixtures(own || raise('my_fixture_dir must be called from a file spec/**/*_spec.rb'))
    end

    def my_fixture(name)
      path = File.join(my_fixture_dir, name)
      File.readable?(path) ? path : raise("the fixture #{path} is not readable")
    end

    def my_fixture_read(name) = File.read(my_fixture(name))

    def my_fixtures(pattern = '*', flags = 0, &block)
      pattern = File.join(my_fixture_dir, pattern)
      paths = Dir.glob(pattern, flags)
      raise "no fixture matches #{pattern}" if paths.empty?

      block ? paths.each(&block) : paths
    end
  end
end
