# frozen_string_literal: true

module RSpec::Puppet
  module ManifestMatchers
    # Answers `that_requires` and its kin as the gem does, which is by less than the whole graph: a chain must be made
    # of one metaparameter, though two chains may meet, and a container stands for its contents only at either end.
    class Relations
      def initialize(catalog)
        @catalog = catalog
      end

      # `subscribe` does not count here.
      def precedes?(first, second)
        between?(first, second) do |from, to|
          later = reach(from, :before).merge(reach(from, :notify))
          earlier = reach(to, :require)
          later.key?(to) || earlier.key?(from) || later.any? { |resource, _| earlier.key?(resource) }
        end
      end

      def notifies?(first, second)
        between?(first, second) { |from, to| reach(from, :notify).key?(to) || reach(to, :subscribe).key?(from) }
      end

      private

      # Automatic relationships need every resource validated, so they are tried last.
      def between?(first, second, &)
        pairs = [first, *@catalog.containers_of(first)].product([second, *@catalog.containers_of(second)])
        [false, true].any? do |automatic|
          @automatic = automatic
          @reached = {}
          pairs.any?(&)
        end
      end

      def reach(start, metaparameter)
        @reached[[start.id, metaparameter]] ||= begin
          found = {}.compare_by_identity
          waiting = [start]
          while (resource = waiting.pop)
            named_by(resource, metaparameter).each { |other| found[other] ||= waiting.push(other) }
          end
          found
        end
      end

      def named_by(resource, metaparameter)
        declared = [resource[metaparameter]].flatten.compact.filter_map do |reference|
          @catalog.resolve(reference)
        end
        @automatic ? declared + @catalog.related_automatically(resource, metaparameter) : declared
      end
    end
  end
end
