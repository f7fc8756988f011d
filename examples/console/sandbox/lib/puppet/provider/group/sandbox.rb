# frozen_string_literal: true

require 'puppet_x/sandbox'

Puppet::Type.type(:group).provide(:sandbox) do
  include PuppetX::Sandbox

  def exists? = !state(:gid).nil?
  def create = change(gid: resource[:gid])
  def gid = state(:gid)
end
