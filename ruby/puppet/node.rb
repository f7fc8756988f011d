# frozen_string_literal: true

module Puppet
  # The node whose catalog is being compiled.
  class Node
    Bunraku.autoloads(self, 'puppet/node', Environment: 'environment')

    Facts = Struct.new(:name, :values) # rubocop:disable Lint/StructNewOverride

    attr_reader :name

    def initialize(name, scope)
      @name = name
      @scope = scope
    end

    def environment = Environment.current
    def facts = Facts.new(name, @scope['facts'])
    def parameters = @scope['facts'].merge(Bunraku::Native.node_parameters, 'environment' => environment.to_s)
    def trusted_data = @scope['trusted']
    def server_facts = @scope['server_facts']
    def to_s = name
  end
end
