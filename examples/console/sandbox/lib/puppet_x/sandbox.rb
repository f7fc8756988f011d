# frozen_string_literal: true

require 'json'

module PuppetX
  # What an imaginary machine has installed and running, in a file beside its puppet.conf.
  module Sandbox
    def self.path = File.join(Puppet[:confdir], 'machine.json')
    def self.machine = @machine ||= JSON.parse(File.read(path))

    def state(property) = Sandbox.machine.dig(resource.ref, property.to_s)

    def change(values)
      (Sandbox.machine[resource.ref] ||= {}).update(values.transform_keys(&:to_s))
      File.write(Sandbox.path, JSON.generate(Sandbox.machine))
    end
  end
end
