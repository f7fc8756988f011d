# frozen_string_literal: true

module Puppet
  module Util
    # Keeps plugins of some kinds by name, and loads each from the modules when it is first asked for.
    module InstanceLoader
      include Util

      def instance_load(kind, path) = instance_kinds[kind.to_sym] = [Autoload.new(self, path), {}]
      def instance_loading?(kind) = instance_kinds.key?(kind.to_sym)
      def instance_loader(kind) = instance_kinds.dig(kind.to_sym, 0)
      def instance_hash(kind) = instance_kinds.dig(kind.to_sym, 1)
      def loaded_instances(kind) = instance_hash(kind).keys

      def loaded_instance(kind, name)
        known = instance_hash(kind) or return
        instance_loader(kind).load(name) unless known.key?(name.to_sym)
        known[name.to_sym]
      end

      private

      def instance_kinds = @instance_kinds ||= {}
    end
  end
end
