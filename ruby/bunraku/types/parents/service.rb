# frozen_string_literal: true

# The parents on which modules build their own providers of `service`.
service = Puppet::Type.type(:service)

# Runs commands. For each action, the resource's own command comes before the provider's.
service.provide(:service) do
  def self.instances = []
  def restartcmd = nil
  def statuscmd = nil

  def restart
    return ucommand(:restart) if @resource[:restart] || restartcmd

    stop
    start
  end

  def service_execute(action, command, strict = true, squelch = false, combine = true)
    execute(Array(command).flatten.join(' '), failonfail: strict, override_locale: false, squelch:, combine:)
  rescue Puppet::ExecutionFailure => e
    raise Puppet::Error, "cannot #{action} #{@resource.ref}: #{e.message}"
  end

  def service_command(action, strict = true)
    service_execute(action, @resource[action] || send(:"#{action}cmd"), strict)
  end

  def texecute(...) = service_execute(...).then { nil }
  def ucommand(...) = service_command(...).then { nil }
end

# Falls back on the process table.
service.provide(:base, parent: :service) do
  def startcmd = @resource[:binary] || raise(Puppet::Error, "#{@resource.ref} needs `start` or `binary`")
  def stopcmd = nil
  def start = ucommand(:start)
  def getpid = Bunraku::Native.find_process(@resource[:pattern])&.to_s

  def status
    running = @resource[:status] || statuscmd ? service_command(:status, false).exitstatus&.zero? : getpid
    running ? :running : :stopped
  end

  def stop
    return ucommand(:stop) if @resource[:stop] || stopcmd

    getpid&.then { |pid| Process.kill(:TERM, Integer(pid)) }
  end
end

# From here on the native providers do the work, except where a child says which command to run.
service.provide(:init, parent: :base) do
  include Bunraku::Types::NativeProvider
  native :init

  def self.defpath = '/etc/init.d'
  def self.instances = resource_type.instances.map { |found| new(name: found.name, hasstatus: true) }
  def startcmd = nil
  def start = startcmd ? super : native_change(:ensure, 'running')
  def stop = stopcmd ? super : native_change(:ensure, 'stopped')
  def status = statuscmd ? super : native_state(:ensure, 'running').to_sym
  def restart = restartcmd ? super : native_refresh

  def paths = Array(@resource[:path] || self.class.defpath).select { |directory| File.directory?(directory) }
  def initscript = search(name)

  def search(name)
    scripts = [name, "#{name}.sh"].product(paths).map { |file, directory| File.join(directory, file) }
    scripts.find { |script| File.exist?(script) } or raise Puppet::Error, "there is no init script for '#{name}'"
  end

  private

  def native_attributes = { path: @resource[:path] || self.class.defpath }
end

{ debian: { service: 'service', update_rc: 'update-rc.d', invoke_rc: 'invoke-rc.d' },
  redhat: { service: 'service', chkconfig: 'chkconfig' },
  systemd: { systemctl: 'systemctl' } }.each do |name, programs|
  service.provide(name, parent: :init) do
    native name, programs

    def enabled? = native_state(:enable, true).to_s.to_sym
    def enable = native_change(:enable, true)
    def disable = native_change(:enable, false)
  end
end

service.provider(:systemd).class_eval do
  def mask = native_change(:enable, 'mask')
  def unmask = systemctl('unmask', '--', name)
  def exist? = execute([command(:systemctl), 'cat', '--', name], { failonfail: false }).exitstatus.zero?

  # A static unit is as it should be, whatever is asked.
  def enabled_insync?(current)
    return current.to_s == resource[:enable].to_s if self.class.overrides?(:enabled?)

    !native_differs?(:enable, resource[:enable])
  end
end
