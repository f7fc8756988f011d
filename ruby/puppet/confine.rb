# frozen_string_literal: true

module Puppet
  # One condition of a provider: a test, and the values to which it is put. A module adds a test as a subclass with
  # `pass?` and `message`, in lib/puppet/confine.
  class Confine
    include Util

    TESTS = {} # rubocop:disable Style/MutableConstant
    private_constant :TESTS

    class << self
      attr_accessor :name

      def inherited(test)
        super
        test.name = test.to_s.split('::').last.downcase.to_sym
        TESTS[test.name] = test
      end

      # The class of a test, or nil if the name is that of a fact or a setting.
      def test(name)
        TESTS.fetch(name.to_sym) do
          file = Bunraku::Modules.find("puppet/confine/#{name}.rb") if name.match?(/\A\w+\z/)
          require file if file
          TESTS[name.to_sym] ||= nil
        end
      end

      def summarize(confines) = confines.flat_map(&:failing)
    end

    attr_reader :values
    attr_accessor :for_binary, :label

    def initialize(values)
      @values = values.is_a?(Array) ? values : [values]
    end

    def for_binary? = for_binary
    def message(value) = "the test '#{self.class.name}' fails for #{value}"
    def result = values.map { |value| pass?(value) }
    def failing = values.reject { |value| pass?(value) }
    def reset = nil

    def valid?
      values.all? { |value| pass?(value) }
    ensure
      reset
    end

    # Why it is not valid.
    def reason = failing.map { |value| message(value) }.uniq.join(', ')

    # The values of `true` and `false`. A lone lambda is called each time.
    module Boolean
      def self.included(test) = test.define_singleton_method(:summarize) { |confines| super(confines).size }
      def values = @values.size == 1 && @values.first.respond_to?(:call) ? [@values.first.call] : @values
      def message(_value) = "the condition#{" at #{label}" if label} does not hold"
    end

    class True < Confine
      include Boolean

      def pass?(value) = value ? true : false
    end

    class False < Confine
      include Boolean

      def pass?(value) = !value
    end

    class Any < Confine
      include Boolean

      def pass?(value) = value ? true : false
      def valid? = values.any?
    end

    class Exists < Confine
      def pass?(path) = path && (for_binary? ? which(path) : File.exist?(path))
      def message(path) = "it needs the #{for_binary? ? 'command' : 'file'} #{path}"
    end

    class Feature < Confine
      def pass?(name) = Puppet.features.send(:"#{name}?")
      def message(name) = ["it needs the feature #{name}", *Puppet.features.why_absent(name)].join(': ')
    end

    # A fact or a setting, which must have one of the values.
    class Variable < Confine
      attr_accessor :name

      def self.summarize(confines) = confines.reject(&:valid?).to_h { |confine| [confine.name, confine.values] }
      def initialize(values) = super([values].flatten(1).map { |value| value.to_s.downcase })
      def pass?(value) = value.to_s.casecmp?(actual)
      def valid? = values.include?(actual.downcase)
      def message(_value) = "it needs #{name} to be #{values.join(' or ')}, not '#{actual}'"

      private

      def actual = (Puppet.settings.valid?(name) ? Puppet[name] : Facter.value(name)).to_s
    end
  end
end
