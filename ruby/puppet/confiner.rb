# frozen_string_literal: true

module Puppet
  # The conditions under which a provider can work. They belong to one class and are not inherited.
  module Confiner
    Condition = Struct.new(:test, :wanted, :for_binary) do
      def holds?
        case test.to_sym
        when :true then outcomes.all?
        when :false then outcomes.none?
        when :any then values.any?
        when :exists then values.all? { |path| path && (for_binary ? Util.which(path) : File.exist?(path)) }
        when :feature then values.all? { |feature| Puppet.features.send(:"#{feature}?") }
        else values.any? { |value| value.to_s.casecmp?(variable.to_s) }
        end
      end

      def to_s = "#{for_binary ? 'command' : test} #{values.join(', ')}"

      private

      def values = wanted.is_a?(Array) ? wanted : [wanted]
      def outcomes = wanted.respond_to?(:call) ? [wanted.call] : values
      def variable = Puppet.settings.valid?(test) ? Puppet[test] : Facter.value(test)
    end
    private_constant :Condition

    def confine(conditions)
      @suitable = false
      conditions.except(:for_binary).each do |test, wanted|
        (@conditions ||= []) << Condition.new(test, wanted, conditions.key?(:for_binary))
      end
    end

    # Asked several times for each resource, so a yes is remembered. A no is not: the run may install what is missing.
    def suitable?(short = true)
      return unmet_conditions.group_by(&:test).transform_values { |unmet| unmet.map(&:wanted) } unless short

      @suitable ||= @conditions.nil? || @conditions.all?(&:holds?)
    end

    def unmet_conditions = @conditions.to_a.reject(&:holds?)
  end
end
