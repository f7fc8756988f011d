# frozen_string_literal: true

# The parents on which modules build their own providers of `exec`.
exec = Puppet::Type.type(:exec)

exec.provide(:posix, parent: Puppet::Provider::Exec) do
  defaultfor feature: :posix

  def run(command, check = false) = resource[:umask] ? Puppet::Util.withumask(resource[:umask]) { super } : super

  def checkexe(command)
    program = extractexe(command)
    Bunraku::Native.require_program(program, Array(resource[:path]).join(':'), shown(program))
  rescue Puppet::Error => e
    raise ArgumentError, e.message
  end
end

exec.provide(:shell, parent: :posix) do
  def run(command, check = false) = super(['/bin/sh', '-c', command], check)
  def validatecmd(_command) = true
end
