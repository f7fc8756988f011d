# frozen_string_literal: true

require_relative 'native_provider'

# The parents on which modules build their own providers of `package`.
package = Puppet::Type.type(:package)

# The native provider does the work.
delegating = Class.new(Puppet::Provider::Package) do
  include Bunraku::Types::NativeProvider

  def self.instances = []
  def install = native_change(:ensure, @resource[:ensure] || 'present')
  def update = install
  def uninstall = native_change(:ensure, 'absent')
  def purge = native_change(:ensure, 'purged')

  def query
    version = native_state(:ensure, 'present')
    { name: @resource[:name], ensure: version, provider: self.class.name } unless %w[absent purged].include?(version)
  end

  def latest
    outdated = Bunraku::Native.resource_out_of_sync(stand_in(ensure: 'latest'), 'ensure')
    outdated ? 'latest' : properties[:ensure]
  end
end

# The methods by which children run a parent's programs.
programs = { dpkg: { dpkg: 'dpkg', dpkgquery: 'dpkg-query' }, apt: { aptget: 'apt-get', aptcache: 'apt-cache' },
             rpm: { rpm: 'rpm' }, yum: { cmd: 'yum' }, dnf: { cmd: 'dnf' } }

Bunraku::Types::Core.declared_features(package).each do |name, features|
  package.provide(name, parent: delegating) do
    native name
    has_features features
    commands programs.fetch(name, {})
    define_method(:latest) { aptcache('policy', @resource[:name])[/Candidate:\s+(\S+)/, 1] } if name == :apt
    next unless features.include?(:targetable)

    # A child of these usually differs only in which `gem` or `pip` it runs.
    define_method(:native_attributes) do
      program = self.class.own_program
      program && !@resource[:command] ? { command: program } : {}
    end

    def self.own_program
      named = %i[provider_command cmd].find { |method| respond_to?(method) }
      candidates = named ? send(named) : @commands.values_at(:gemcmd, :pip)
      Array(candidates).compact.filter_map { |program| which(program) }.first
    end
  end
end
