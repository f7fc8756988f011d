# frozen_string_literal: true

require 'puppet_x/sandbox'

Puppet::Type.type(:user).provide(:sandbox) do
  include PuppetX::Sandbox

  has_feature :manages_shell

  def exists? = !state(:uid).nil?
  def create = change(uid: resource[:uid], shell: resource[:shell])
  def uid = state(:uid)
  def shell = state(:shell)

  def shell=(path)
    change(shell: path)
  end
end
