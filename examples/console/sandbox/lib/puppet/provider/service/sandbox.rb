# frozen_string_literal: true

require 'puppet_x/sandbox'

Puppet::Type.type(:service).provide(:sandbox) do
  include PuppetX::Sandbox

  has_feature :enableable, :refreshable

  def status = state(:running) ? :running : :stopped
  def enabled? = (state(:enabled) || false).to_s.to_sym
  def enable = change(enabled: true)
  def restart = start

  def start
    refusal = state(:refusal)
    raise Puppet::Error, format(refusal, pid: Process.pid, time: Time.now.strftime('%b %d %T')) if refusal

    change(running: true)
  end
end
