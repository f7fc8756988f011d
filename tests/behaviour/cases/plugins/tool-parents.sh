# Children of apt, gem, useradd and groupadd that change how their parent's tools are run.
. "${LIB:?}/prelude.sh"
. "$LIB/apt.sh"
put $MODS/kit/lib/puppet/provider/package/noted.rb <<'END'
Puppet::Type.type(:package).provide(:noted, parent: :apt, source: :dpkg) do
  def aptget(*words)
    File.write('/srv/t/notes', "apt-get #{words.last}\n", mode: 'a')
    super
  end
end
END
put $MODS/kit/lib/puppet/provider/package/own_gem.rb <<'END'
require 'puppet/provider/package/gem'
Puppet::Type.type(:package).provide(:own_gem, parent: :gem) do
  has_feature :versionable, :install_options
  commands gemcmd: '/usr/bin/gem'
  def self.execute_gem_command(command, words, environment = {}) = super(command, words, environment.merge('GEM_HOME' => '/srv/gems'))
  def install_options = ['--local']
end
END
put $MODS/kit/lib/puppet/provider/user/stamped.rb <<'END'
Puppet::Type.type(:user).provide(:stamped, parent: :useradd) do
  has_feature :manages_shell
  def addcmd = super.dup.insert(1, '-c', 'stamped')
end
END
put $MODS/kit/lib/puppet/provider/group/shared.rb <<'END'
require 'puppet/provider/group/groupadd'
Puppet::Type.type(:group).provide(:shared, parent: Puppet::Type::Group::ProviderGroupadd) do
  def modifycmd(property, value) = super.dup.insert(1, '-o')
end
END
deb held 1.0
deb old 1.0
deb leftover 1.0
publish old leftover
dpkg -r leftover >&2
deb old 2.0
publish
echo 'Gem::Specification.new { |s| s.name = "tiny"; s.version = "1.0"; s.summary = "-"; s.authors = ["-"] }' >/srv/tiny.gemspec
(cd /srv && gem build tiny.gemspec >&2)
groupadd -g 2001 moved
useradd -u 2003 -g daemon -s /bin/sh changed
useradd -u 2004 -g daemon leaving
manifest <<'END'
package { 'held': provider => noted, mark => hold }
package { 'old': provider => noted, ensure => latest }
package { 'leftover': provider => noted, ensure => purged }
package { 'tiny': provider => own_gem, source => '/srv/tiny-1.0.gem' }
group { 'made': provider => shared, ensure => present, gid => 2000 }
group { 'moved': provider => shared, gid => 2000 }
user { 'new': provider => stamped, ensure => present, uid => 2002, gid => daemon, shell => '/bin/bash' }
user { 'changed': provider => stamped, shell => '/bin/bash' }
user { 'leaving': provider => stamped, ensure => absent }
END
apply
packages
show notes
ls /srv/gems/gems
grep -E '^(made|moved):' /etc/group
grep -E '^(new|changed|leaving):' /etc/passwd
apply
