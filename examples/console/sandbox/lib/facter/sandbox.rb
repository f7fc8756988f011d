# frozen_string_literal: true

require 'json'

# The node's own facts hide this machine's.
JSON.parse(File.read(File.join(Puppet[:confdir], 'facts.json'))).each do |name, value|
  Facter.add(name) do
    has_weight 1000
    setcode { value }
  end
end
