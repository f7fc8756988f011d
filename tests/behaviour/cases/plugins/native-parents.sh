# A module's providers that inherit from systemd and apt, and change one step.
# host: systemd
. "${LIB:?}/prelude.sh"
. "$LIB/apt.sh"
. "$LIB/systemd.sh"
put $MODS/kit/lib/puppet/provider/service/noted.rb <<'EOF'
Puppet::Type.type(:service).provide(:noted, parent: :systemd) do
  def start
    File.write('/srv/t/notes', "start #{resource[:name]}\n", mode: 'a')
    super
  end
end
EOF
put $MODS/kit/lib/puppet/provider/package/noted.rb <<'EOF'
Puppet::Type.type(:package).provide(:noted, parent: :apt, source: :dpkg) do
  has_feature :versionable
  def install
    File.write('/srv/t/notes', "install #{resource[:name]}\n", mode: 'a')
    super
  end
end
EOF
deb one 1.0
deb two 1.0
deb three 1.0
publish two three
deb three 2.0
publish
make_unit disabled up
make_unit enabled down
make_unit enabled bounced
systemctl daemon-reload
systemctl start down bounced
manifest <<'EOF'
Package { provider => noted }
Service { provider => noted }
package { 'one': ensure => installed } ~> service { 'bounced': ensure => running }
package { 'two': ensure => purged }
package { 'three': ensure => latest }
service { 'up': ensure => running, enable => true }
service { 'down': ensure => stopped, enable => false }
EOF
apply
apply
packages
for name in up down bounced; do echo "$name $(systemctl is-active $name) $(systemctl is-enabled $name)"; done
show /run/starts/*
show notes
