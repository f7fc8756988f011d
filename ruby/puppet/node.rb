# frozen_string_literal: true

module Puppet
  # A node, with its facts and what its classifier says.
  class Node
    Bunraku.autoloads(self, 'puppet/node', Environment: 'environment', Facts: 'facts')

    ENVIRONMENT = 'environment'

    class << self
      def from_data_hash(data) = new(data['name'], data.transform_keys(&:to_sym))
      def indirection = self

      def find(name, options = {})
        raise Error, 'Ruby code cannot ask the classifier for a node' unless Puppet[:node_terminus] == :plain

        new(name, options).tap { |node| node.fact_merge(options[:facts]) }
      end
    end

    attr_accessor :name, :classes, :parameters, :trusted_data, :ipaddress, :source
    attr_reader :facts, :server_facts, :time
    attr_writer :environment

    def initialize(name, options = {})
      @name = name or raise ArgumentError, 'a node needs a name'
      @classes = options[:classes].then { |given| given.is_a?(String) ? [given] : given || [] }
      @parameters = options[:parameters] || {}
      @facts = options[:facts]
      @environment = options[:environment]
      @server_facts = {}
      @time = Time.now
    end

    def environment = @environment.is_a?(Environment) ? @environment : Environment.named(@environment)
    def environment_name = environment.name
    def names = [name]
    def merge(more) = parameters.merge!(more) { |_, own, _| own }

    def fact_merge(given = nil)
      @facts = given || Facts.indirection.find(name)
      merge({ ENVIRONMENT => environment.to_s }.merge(facts.values)) if facts
    end

    def add_server_facts(more) = merge(@server_facts = more.merge(ENVIRONMENT => environment.to_s))
    def to_s = name

    def to_data_hash
      details = { 'classes' => classes, 'parameters' => parameters }.reject { |_, value| value.empty? }
      { 'name' => name, ENVIRONMENT => environment.to_s }.merge(details)
    end

    # The node whose catalog is being compiled. Its facts are resolved only if they are asked for.
    class Compiled < Node
      def initialize(name, scope)
        super(name)
        @scope = scope
      end

      def facts = Facts.new(name, @scope['facts'])
      def parameters = @scope['facts'].merge(Bunraku::Native.node_parameters, ENVIRONMENT => environment.to_s)
      def trusted_data = @scope['trusted']
      def server_facts = @scope['server_facts']
    end
  end
end
