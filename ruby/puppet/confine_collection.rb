# frozen_string_literal: true

require_relative 'confine'

module Puppet
  # All the conditions of one provider.
  class ConfineCollection
    attr_reader :label

    def initialize(label)
      @label = label
      @confines = []
    end

    # `origin` is the file and line that sets them.
    def confine(conditions, origin = label)
      conditions.except(:for_binary).each do |name, values|
        test = Confine.test(name)
        confine = test ? test.new(values) : Confine::Variable.new(values).tap { |variable| variable.name = name }
        confine.for_binary = conditions.key?(:for_binary)
        confine.label = origin
        @confines << confine
      end
    end

    def valid? = @confines.all?(&:valid?)
    def reasons = @confines.reject(&:valid?).map(&:reason)

    # By test, what fails.
    def summary
      @confines.reject(&:valid?).group_by(&:class).to_h { |test, unmet| [test.name, test.summarize(unmet)] }
    end
  end
end
