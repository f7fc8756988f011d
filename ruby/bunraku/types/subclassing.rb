# frozen_string_literal: true

module Bunraku
  module Types
    # Types, attributes, providers and file types are classes made at run time. Modules refer to them by constant
    # (Puppet::Type::Cron::ProviderCrontab) and expect `name` to be the short symbol.
    module Subclassing
      # Makes a subclass of `parent` called owner::PrefixName. Those `settings` that have a writer are set.
      def self.derive(parent, name, owner:, prefix: '', settings: nil)
        derived = Class.new(parent)
        derived.instance_variable_set(:@name, name)
        publish(derived, owner, "#{prefix}#{name.capitalize}")
        derived.initvars if derived.respond_to?(:initvars)
        settings&.each { |key, value| derived.send(:"#{key}=", value) if derived.respond_to?(:"#{key}=") }
        derived
      end

      def self.publish(derived, owner, constant)
        return unless constant.match?(/\A[A-Z]\w*\z/)

        owner.send(:remove_const, constant) if owner.const_defined?(constant, false)
        owner.const_set(constant, derived)
      end
    end
  end
end
