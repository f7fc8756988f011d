# frozen_string_literal: true

Puppet::Type.type(:package).provide(:puppetserver_gem, parent: :gem) do
  desc "Ruby gems, for Puppet Server's JRuby."
  has_feature :versionable, :install_options, :uninstall_options
  commands puppetservercmd: '/opt/puppetlabs/bin/puppetserver'

  def self.provider_command = command(:puppetservercmd)
  def self.execute_gem_command(program, arguments, environment = {}) = super(program, ['gem', arguments], environment)
end
