# frozen_string_literal: true

Puppet::Type.type(:package).provide(:dnfmodule, parent: Puppet::Provider::Package) do
  desc "dnf's modules: `ensure` is the stream, and `flavor` the profile."
  has_feature :versionable, :supports_flavors
  commands dnf: '/usr/bin/dnf'

  def self.dnf_module(action, *names)
    dnf('-y', 'module', action, *names)
  rescue Puppet::ExecutionFailure => e
    raise unless e.message.include?("Unknown argument \"#{action}\"")

    raise Puppet::Error, "dnf 5 cannot #{action} a module's profile; with enable_only, it can choose the stream"
  end

  # A row is "nodejs  18 [d][e]  common [d] [i], minimal  Summary", where the marks are default, enabled, installed, and
  # x for disabled.
  def self.instances
    dnf_module('list').lines.grep(/\[[eix]\][, ]/).map do |row|
      plain = row.gsub('[d]', '')
      name, stream = plain.split
      new(name:, ensure: plain.include?('[x]') ? :disabled : stream, flavor: plain[/([^\s,]+)\s*\[i\]/, 1] || :absent,
          provider: self.name)
    end
  end

  def query = self.class.instances.find { |found| found.name == resource[:name] }&.properties
  def flavor = properties[:flavor]
  def disable = self.class.dnf_module('disable', resource[:name])

  def uninstall
    self.class.dnf_module('remove', resource[:name]) unless flavor == :absent
    self.class.dnf_module('reset', resource[:name])
  end

  def flavor=(_profile)
    install
  end

  # dnf changes no stream or profile while another is in use.
  def install
    uninstall unless properties[:ensure] == :absent
    self.class.dnf_module(%w[true yes].include?(resource[:enable_only].to_s) ? 'enable' : 'install', specification)
  rescue Puppet::ExecutionFailure => e
    # A module with no default profile can only be enabled.
    raise if resource[:flavor] || !e.message.include?("groups or modules: #{specification}")

    self.class.dnf_module('enable', specification)
  end

  private

  def specification
    stream = resource[:ensure] unless resource[:ensure].is_a?(Symbol)
    [[resource[:name], *stream].join(':'), *resource[:flavor]].join('/')
  end
end
