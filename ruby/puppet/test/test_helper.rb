# frozen_string_literal: true

module Puppet
  # What Puppet has for specs.
  module Test
    # A destination of the log, which adds each entry to an array.
    class LogCollector
      def initialize(entries)
        @entries = entries
      end

      def <<(entry) = @entries << entry
    end

    # Suites call these from their hooks. Bunraku::Specs::Isolation does their work around every example in any case.
    class TestHelper
      class << self
        def initialize = nil
        public :initialize

        def before_all_tests = nil
        def after_all_tests = nil
        def before_each_test = nil
        def after_each_test = nil
      end
    end
  end
end
