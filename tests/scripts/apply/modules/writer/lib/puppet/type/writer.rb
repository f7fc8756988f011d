# frozen_string_literal: true

# Runs a line of Ruby as a provider would, with `path` and a `text` of 200 kB.
Puppet::Type.newtype(:writer) do
  newparam(:path, namevar: true)

  newproperty(:code) do
    def retrieve = :notrun
    def path = resource[:path]
    def text = "new\n" * 50_000
    def sync = instance_eval(in_lambda)
    def in_lambda = "lambda { #{should} }.call"
  end
end
