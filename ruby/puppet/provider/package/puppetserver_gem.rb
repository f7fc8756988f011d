# frozen_string_literal: true

Puppet::Type.type(:package).provide(:puppetserver_gem, parent: :gem) do
  desc "Ruby gems, for Puppet Server's JRuby, or where there is none for the Ruby of the portable build."
  has_feature :versionable, :install_options, :uninstall_options

  puppetserver = '/opt/puppetlabs/bin/puppetserver'
  own_gem = Bunraku::Native.own_runtime_path('bin/gem')
  own_gem ? optional_commands(puppetservercmd: puppetserver) : commands(puppetservercmd: puppetserver)

  # Asked each time, since the same run may install puppetserver.
  define_singleton_method(:provider_command) { command(:puppetservercmd) || own_gem }
  define_singleton_method(:execute_gem_command) do |program, arguments, environment = {}|
    super(program, program == own_gem ? arguments : ['gem', arguments], environment)
  end
end
