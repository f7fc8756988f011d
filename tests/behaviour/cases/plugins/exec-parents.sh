# A module's providers of exec, built on Provider::Exec, posix and shell.
. "${LIB:?}/prelude.sh"
put $MODS/kit/lib/puppet/provider/exec/dash.rb <<'END'
require 'puppet/provider/exec'
Puppet::Type.type(:exec).provide(:dash, parent: Puppet::Provider::Exec) do
  def run(command, check = false) = super(['/bin/dash', '-c', command], check)
  def checkexe(_command) = nil
  def validatecmd(_command) = true
  def environment = super.merge('ADDED' => 'by the child')
end
END
put $MODS/kit/lib/puppet/provider/exec/children.rb <<'END'
require 'puppet/provider/exec/posix'
Puppet::Type.type(:exec).provide(:plain, parent: :posix)
Puppet::Type.type(:exec).provide(:strict, parent: :shell) do
  def run(command, check = false) = super("set -e; #{command}", check)
end
END
mkdir -m 777 open
manifest <<'END'
Exec { logoutput => true }
exec { 'settings':
  provider    => dash,
  command     => 'echo "$ADDED, $GIVEN, $PATH, $(id -un), $PWD"',
  environment => ['GIVEN=a=b'],
  path        => ['/usr/bin', '/bin'],
  user        => daemon,
  cwd         => '/srv/t/open',
}
exec { 'guarded': provider => dash, command => 'echo never', unless => 'true' }
exec { 'accepted': provider => dash, command => 'exit 3', returns => 3 }
exec { 'slow': provider => dash, command => 'exec sleep 60', timeout => 0.2 }
exec { 'masked': provider => plain, command => 'touch /srv/t/masked', path => '/usr/bin', umask => '077' }
exec { 'missing': provider => plain, command => '/no/such program' }
exec { 'stops early': provider => strict, command => 'false; echo never' }
END
apply
said 'Command exceeded timeout' "Could not find command '/no/such'"
tree
manifest <<'END'
exec { 'touch /srv/t/unqualified': provider => plain }
END
apply
said 'is not qualified'
