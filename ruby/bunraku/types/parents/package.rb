# frozen_string_literal: true

# The parents on which modules build their own providers of `package`.
package = Puppet::Type.type(:package)

# The native provider does the work.
delegating = Module.new do
  def self.included(provider)
    provider.include(Bunraku::Types::NativeProvider)
    provider.define_singleton_method(:instances) do |program = nil|
      rows = Bunraku::Native.package_listing(stand_in('any', listing_attributes(program)), tool_runner(self))
      rows.reject { |_, version| %w[absent purged].include?(version) }.map do |name, version, held|
        new(name:, ensure: version, mark: held ? :hold : :none, provider: self.name)
      end
    end
    provider.define_singleton_method(:listing_attributes) { |_program| {} }
  end

  def install(*) = native_change(:ensure, @resource[:ensure] || 'present')
  def update = install
  def uninstall = native_change(:ensure, 'absent')
  def latest = Bunraku::Native.package_latest(stand_in({}), tool_runner)
  def install_options = join_options(@resource[:install_options])
  def uninstall_options = join_options(@resource[:uninstall_options])
  def insync?(_current) = self.class.feature?(:versionable) && !native_differs?(:ensure, @resource[:ensure])

  # Nil if nothing of the package is there, not even its configuration.
  def query
    state = Bunraku::Native.resource_read(stand_in(ensure: 'present', mark: 'none'), tool_runner)
    version = state['ensure'] == 'absent' ? :absent : state['ensure']
    return if version == 'purged' || (version == :absent && !self.class.feature?(:purgeable))

    { name:, ensure: version, mark: state['mark']&.to_sym, provider: self.class.name }.compact
  end

  private

  def native_attributes = { install_options:, uninstall_options: }
end

purging = Module.new { def purge = native_change(:ensure, 'purged') }

dpkg_tools = { dpkg: '/usr/bin/dpkg', dpkgquery: '/usr/bin/dpkg-query', dpkg_deb: '/usr/bin/dpkg-deb' }
package.provide(:dpkg, parent: Puppet::Provider::Package) do
  include delegating, purging
  native :dpkg, dpkg_tools

  def hold = native_change(:mark, 'hold')
  def unhold = native_change(:mark, 'none')

  private

  # A package is held again once it has changed.
  def native_attributes = super.merge(mark: (@resource[:mark] unless %i[absent purged].include?(@resource[:ensure])))
end

package.provide(:apt, parent: :dpkg, source: :dpkg) do
  native :apt, dpkg_tools.merge(aptget: '/usr/bin/apt-get', aptcache: '/usr/bin/apt-cache',
                                aptmark: '/usr/bin/apt-mark', preseed: '/usr/bin/debconf-set-selections')
end

package.provide(:rpm, parent: Puppet::Provider::Package, source: :rpm) do
  include delegating
  native :rpm, rpm: 'rpm'
end

package.provide(:yum, parent: :rpm, source: :rpm) do
  include purging
  native :yum, rpm: 'rpm', cmd: 'yum'
end

package.provide(:dnf, parent: :yum) { native :dnf, rpm: 'rpm', cmd: 'dnf' }
package.provide(:zypper, parent: :rpm, source: :rpm) { native :zypper, rpm: 'rpm', zypper: '/usr/bin/zypper' }

# A child of these usually differs only in which program it runs.
targeting = Module.new do
  def self.included(provider)
    provider.define_singleton_method(:listing_attributes) { |program| { command: program || provider_command }.compact }
    provider.define_singleton_method(:instances) { |program = nil| program || provider_command ? super(program) : [] }
  end

  private

  def native_attributes
    self.class.validate_command(resource_or_provider_command) unless self.class.overrides?(:execute_gem_command)
    super.merge(command: resource_or_provider_command)
  end
end

targetable = Class.new(Puppet::Provider::Package::Targetable) { include delegating }

package.provide(:gem, parent: targetable) do
  include targeting
  native :gem, gemcmd: 'gem'

  def self.provider_command = command(:gemcmd)

  def self.execute_gem_command(program, arguments, environment = {})
    validate_command(program)
    execute([program, arguments], { failonfail: true, combine: true,
                                    custom_environment: { 'HOME' => ENV.fetch('HOME', nil) }.merge(environment) })
  end

  def self.tool_runner(_receiver)
    return unless overrides?(:execute_gem_command)

    ->((program, *arguments), env, _) { Puppet::Util.withenv(env) { execute_gem_command(program, arguments).to_s } }
  end

  # The options are `command`, `local`, `source`, and `justme` for the one gem of that name.
  def self.gemlist(options)
    arguments = ['list', options[:local] ? '--local' : '--remote']
    arguments.push('--source', options[:source]) if options[:source]
    arguments.push("\\A#{options[:justme]}\\z") if options[:justme]
    gems = execute_gem_command(options[:command] || provider_command, arguments).lines.filter_map { |it| gemsplit(it) }
    options[:justme] ? gems.first : gems
  end

  def self.gemsplit(line)
    gem, versions = Bunraku::Native.parse_gem_listing(line).first
    { name: gem, ensure: versions, provider: name } if gem
  end

  # A child with a `gemlist` of its own knows better where the gems are.
  def self.instances(program = nil)
    return super unless overrides?(:gemlist)

    gemlist(command: program || provider_command, local: true).map { |found| new(found) }
  end

  def query = self.class.overrides?(:gemlist) ? listed(local: true) : super
  def latest = self.class.overrides?(:gemlist) ? listed(source: resource[:source])[:ensure].first : super

  private

  def listed(options) = self.class.gemlist(command: resource_or_provider_command, justme: name, **options.compact)
end

package.provide(:puppet_gem, parent: :gem) do
  native :puppet_gem, gemcmd: Bunraku::Native.own_runtime_path('bin/gem') || '/opt/puppetlabs/puppet/bin/gem'
end

package.provide(:pip, parent: targetable) do
  include targeting
  native :pip

  def self.cmd = %w[pip pip-python pip2 pip-2]
  def self.provider_command = [*declared_program(:pip), *cmd].filter_map { |program| which(program) }.first
  def self.pip_version(program) = execute([program, '--version'])[/^pip (\S+)/, 1]
end

%i[pip2 pip3].each do |name|
  package.provide(name, parent: :pip) do
    native name
    define_singleton_method(:cmd) { [name.to_s] }
  end
end
