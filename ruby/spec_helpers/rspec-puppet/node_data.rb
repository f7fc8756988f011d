# frozen_string_literal: true

module RSpec::Puppet
  # The facts and trusted data of an example's node, as frozen copies with strings for keys.
  module NodeData
    @last = { default: {}, own: {} }
    @names = Hash.new { |names, key| names[key] = -key.to_s.downcase }

    class << self
      # `given` are the example's own. With `named`, the node's name beats them.
      def facts(node, environment, given, named:)
        sources = [node, environment, named, snapshot(RSpec.configuration.default_facts, :default),
                   snapshot(given, :own)]
        @facts = merge(*sources) unless sources == @sources
        @sources = sources
        @facts
      end

      def trusted(node, extensions, external)
        host, domain = node.split('.', 2)
        { 'authenticated' => 'remote', 'certname' => node, 'extensions' => copy(extensions), 'hostname' => host,
          'domain' => domain, 'external' => copy(external) }
      end

      def copy(value)
        case value
        when String then -value
        when Symbol then value.name
        when Hash then value.to_h { |key, item| [key.to_s, copy(item)] }.freeze
        when Array then value.map { |item| copy(item) }.freeze
        else value
        end
      end

      private

      def merge(node, environment, named, defaults, given)
        host, domain = node.split('.', 2)
        network = { 'hostname' => host, 'fqdn' => node, 'domain' => domain || node }
        own = network.merge('clientcert' => node)
        all = own.merge('ipaddress6' => 'FE80:0000:0000:0000:AAAA:AAAA:AAAA')
        all.update(by_name(defaults)) { |_, old, new| new.nil? ? old : new }
        all['networking'] = network.merge((all['networking'] || {}).compact)
        all.update({ 'clientversion' => ::Puppet.version, 'environment' => environment }, by_name(given))
        all.update(own, 'networking' => (all['networking'] || {}).merge(network)) if named
        all.freeze
      end

      def by_name(facts) = facts.transform_keys { |key| @names[key] }

      # Specs change facts in place, so they must be copied; but comparing with the last copy costs far less.
      def snapshot(facts, role)
        last = @last[role]
        return last if last == facts

        @last[role] = facts.to_h { |key, value| [key, last[key] == value ? last[key] : copy(value)] }
      end
    end
  end
end
