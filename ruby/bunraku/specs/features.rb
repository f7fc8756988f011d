# frozen_string_literal: true

module Bunraku
  module Specs
    # Undoes what an example does to `Puppet.features`. What a module adds stays, since its file loads only once.
    module Features
      # Puppet::Util::Feature.
      module Undoable
        def add(name, *)
          path = caller_locations(1, 1).first.path
          remember(:"#{name}?") if @earlier_tests && !path.start_with?(ROOT) && !path.include?('/lib/puppet')
          super
        end

        def start_example
          @earlier_tests = {}
          @earlier_results = @results.dup
        end

        def finish_example
          return unless @earlier_tests

          @earlier_tests.each do |name, test|
            singleton_class.remove_method(name) if singleton_class.method_defined?(name, false)
            define_singleton_method(name, test) if test
          end
          @results = @earlier_results
          @earlier_tests = nil
        end

        private

        def remember(name) = @earlier_tests.fetch(name) { @earlier_tests[name] = (method(name) if respond_to?(name)) }
      end

      def self.start = Puppet.features.start_example
      def self.finish = Puppet.features.finish_example

      Puppet::Util::Feature.prepend(Undoable)
    end
  end
end
