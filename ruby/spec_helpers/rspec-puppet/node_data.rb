# frozen_string_literal: true

module RSpec::Puppet
  # The facts and trusted data of an example's node, as frozen copies with strings for keys.
  module NodeData
    @known = {}

    class << self
      # `given` are the example's own. With `named`, the node's name beats them.
      def facts(node, environment, given, named:)
        host, domain = node.split('.', 2)
        network = { 'hostname' => host, 'fqdn' => node, 'domain' => domain || node }
        own = network.merge('clientcert' => node)
        all = own.merge('ipaddress6' => 'FE80:0000:0000:0000:AAAA:AAAA:AAAA')
        add(all, RSpec.configuration.default_facts) { |old, new| new.nil? ? old : new }
        all['networking'] = network.merge((all['networking'] || {}).compact)
        all.update('clientversion' => ::Puppet.version, 'environment' => environment)
        add(all, given) { |_, new| new }
        all.update(own, 'networking' => (all['networking'] || {}).merge(network)) if named
        all == @last ? @last : @last = all.freeze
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

      # Comparing a fact with its last copy costs far less than copying it.
      def add(all, facts)
        facts.each do |key, value|
          name, last = entry = @known[key] ||= [-key.to_s.downcase]
          entry[1] = last = copy(value) unless last.eql?(value)
          all[name] = yield(all[name], last)
        end
      end
    end
  end
end
