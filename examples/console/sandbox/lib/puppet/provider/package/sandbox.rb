# frozen_string_literal: true

require 'puppet_x/sandbox'

Puppet::Type.type(:package).provide(:sandbox) do
  include PuppetX::Sandbox

  def self.instances = []
  def query = state(:ensure) && { name: resource[:name], ensure: state(:ensure) }
  def properties = query || { ensure: :absent }

  def install
    raise Puppet::Error, state(:refusal) if state(:refusal)

    change(ensure: '1.0')
  end
end
