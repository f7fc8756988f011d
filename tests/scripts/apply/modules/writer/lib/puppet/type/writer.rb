# frozen_string_literal: true

# Runs a line of Ruby as a provider would, with `path` and a `text` of 200 kB.
Puppet::Type.newtype(:writer) do
  newparam(:path, namevar: true)

  newproperty(:code) do
    def retrieve = :notrun
    def path = resource[:path]
    def text = "new\n" * 50_000
    def sync = instance_eval("lambda { #{should} }.call", __FILE__, __LINE__) # lambda { CODE }.call
  end
end
