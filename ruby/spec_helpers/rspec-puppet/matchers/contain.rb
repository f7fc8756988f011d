# frozen_string_literal: true

require 'rspec-puppet/matchers/parameter'
require 'rspec-puppet/matchers/relations'

module RSpec::Puppet
  module ManifestMatchers
    # `contain_file('/etc/motd')`, and all that can follow it.
    class Contain
      # Each has its words, the question to ask, and whether the other resource comes first.
      RELATIONS = {
        that_notifies: ['that notifies', :notifies?, false],
        that_subscribes_to: ['that subscribes to', :notifies?, true],
        that_requires: ['that requires', :precedes?, true],
        that_comes_before: ['that comes before', :precedes?, false]
      }.freeze
      ONE_PARAMETER = /\A(with|only_with|without)_(.+)\z/

      attr_reader :expected, :actual

      def initialize(type, title)
        @type = type
        @title = title
        @parameters = []
        @relations = {}
      end

      def with(values = nil, *) = add(values.to_a, false)
      def without(names = nil, *) = add(Array(names), true)

      def only_with(values)
        @count = @count.to_i + values.compact.size
        with(values)
      end

      def method_missing(method, value = nil, *)
        verb, name = ONE_PARAMETER.match(method)&.captures
        return super unless verb

        @count = @count.to_i + 1 if verb == 'only_with'
        add([[name, value]], verb == 'without')
      end

      def respond_to_missing?(method, include_private) = ONE_PARAMETER.match?(method) || super

      RELATIONS.each_key do |method|
        define_method(method) { |others| tap { (@relations[method] ||= []).concat(Array(others)) } }
      end

      def matches?(subject)
        @catalog = ManifestMatchers.catalog_of(subject)
        @resource = @catalog.resource(@type, @title) or return false
        Coverage.cover!(@resource)
        @problems = [*count_problem, *parameter_problems, *relation_problems]
        @problems.empty?
      end

      def description
        method = RELATIONS.keys.reverse.find { |name| @relations.key?(name) }
        details = method ? @relations[method] : parameter_descriptions
        return "contain #{reference}" if details.empty?

        list = [*(details[...-1].join(', ') unless details.one?), details.last].join(' and ')
        "contain #{reference} #{method ? RELATIONS[method].first : 'with'} #{list}"
      end

      def failure_message
        details = @resource ? " #{@problems.join("\nand ")}" : suggestion
        "expected that the catalogue would contain #{reference}#{details}"
      end

      def failure_message_when_negated = "expected that the catalogue would not #{description}#{origin}"
      def diffable? = !@expected.nil?

      private

      def reference = "#{@type}[#{@title}]"
      def origin = @resource.file && "\nIt is declared at #{@resource.file}:#{@resource.line}"

      def parameter_descriptions
        [*("exactly #{@count} parameters" if @count),
         *@parameters.partition(&:negated).reverse.flatten(1).map(&:description)]
      end

      def suggestion
        nearest = @catalog.resolve(reference) || Bunraku::Native.spec_nearest_name(reference, @catalog.resource_refs)
        "\nDid you mean #{nearest}?" if nearest
      end

      def add(entries, negated)
        entries.each { |name, value| @parameters << Parameter.new(name.to_sym, value, negated) }
        self
      end

      def namevar = @resource.key_attributes.first
      def asks_for?(name) = @parameters.any? { |parameter| parameter.name == name && !parameter.negated }

      # Every resource has its namevar, so that counts only where the spec asks for it.
      def value_of(name)
        value = @resource.parameters[name]
        return if value.nil? || (name == namevar && !asks_for?(name))

        @resource.sensitive_parameters.include?(name) ? Sensitive.new(value) : value
      end

      def count_problem
        return unless @count

        names = @resource.parameters.keys.reject { |name| value_of(name).nil? }
        "with exactly #{@count} parameters, but it has #{names.size}: #{names.join(', ')}" if names.size != @count
      end

      def parameter_problems
        @parameters.filter_map do |parameter|
          value = value_of(parameter.name)
          next if parameter.holds_for?(value)

          if parameter.diff?(value)
            @expected = parameter.expected
            @actual = value
          end
          "with #{parameter.complaint(value)}"
        end
      end

      def relation_problems
        @relations.flat_map do |method, references|
          words, question, reversed = RELATIONS[method]
          references.filter_map do |given|
            other = @catalog.resolve(given) or next "#{words} #{given}, which is not in the catalogue"
            ends = reversed ? [other, @resource] : [@resource, other]
            "#{words} #{given}" unless Relations.new(@catalog).public_send(question, *ends)
          end
        end
      end
    end
  end
end
