# A module's providers for the native types exec and group; exported resources; a mount of fileserver.conf.
. "${LIB:?}/prelude.sh"
put $MODS/own/lib/puppet/provider/exec/reversed.rb <<'EOF'
Puppet::Type.type(:exec).provide(:reversed) do
  def validatecmd(_command) = true

  def run(command, _check = false)
    output = Puppet::Util::Execution.execute(['/bin/sh', '-c', command.reverse], failonfail: false)
    [output, output]
  end
end
EOF
put $MODS/own/lib/puppet/provider/group/note.rb <<'EOF'
Puppet::Type.type(:group).provide(:note) do
  confine exists: '/srv/t/notes'
  def note = "/srv/t/notes/#{resource[:name]}"
  def exists? = File.exist?(note)
  def create = File.write(note, resource[:gid])
  def delete = File.delete(note)
  def gid = File.read(note).to_i

  def gid=(value)
    File.write(note, value)
  end
end
EOF
printf '[private]\n  path /srv/private/%%h\n' | put /etc/puppet/fileserver.conf
echo mounted | put /srv/private/foo/key
manifest <<'EOF'
exec { 'ih ohce': provider => reversed, logoutput => true, unless => 'eslaf' }
exec { 'eslaf': provider => reversed }
group { 'crew': provider => note, gid => $gid }
file { '/srv/t/notes': ensure => directory }
file { '/srv/t/key': source => 'puppet:///private/key' }
@@notify { 'exported': }
EOF
FACTER_gid=1 apply
FACTER_gid=2 apply
show notes/crew key
