#!/bin/sh
# One question to systemd, dpkg or apt serves many resources, until the run may have changed the answer.
# needs: systemd strace
[ -n "${BOOTED:-}" ] || exec "$RIG/../systemd-host" env BOOTED=yes "$0"
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"
put() { mkdir -p "$(dirname "$1")" && cat >"$1"; }
export LIB="$tests/behaviour/lib"
# shellcheck source=/dev/null
. "$LIB/systemd.sh"
# shellcheck source=/dev/null
. "$LIB/apt.sh"

# traced STATUS: applies site.pp, and notes the programs that it starts.
traced() {
  # shellcheck disable=SC2086  # $settings is a list of words.
  exits "$1" env ASAN_OPTIONS=detect_leaks=0 strace -fzq -s 999 -e trace=execve -o trace "$program" apply $settings site.pp
}
ran() { [ "$(grep -c "execve(\"[^\"]*/$1\"" trace)" -eq "$2" ] || fail "$1 did not run $2 times: $(grep "$1" trace)"; }

for n in $(seq 30); do make_unit enabled "app$n"; done
make_unit disabled idle
systemctl daemon-reload
seq -f app%g 30 | xargs systemctl start
all="Integer[1, 30].each |\$n| { service { \"app\${n}\": ensure => running, enable => true }"
echo "$all } service { ['idle', 'nowhere']: ensure => stopped }" >site.pp
traced 0
ran systemctl 2

# After each guard the answers are dropped, and the next question is a short one.
echo "$all exec { \"/bin/false \${n}\": unless => '/bin/true' } }" >site.pp
traced 0
[ "$(grep -c 'systemctl.*app30' trace)" -le 10 ] || fail 'every question is about all services'

put code/modules/sample/lib/puppet/type/meddler.rb <<'END'
Puppet::Type.newtype(:meddler) do
  newparam(:name)
  newproperty(:state) { def retrieve = `systemctl stop app2`.then { should } }
end
END
for meddler in "exec { '/bin/systemctl stop app2': }" \
  "exec { '/bin/false': unless => '/bin/systemctl stop app2' }" \
  "service { 'idle': status => '/bin/systemctl stop app2' }" \
  "meddler { 'reads': state => 'fine' }"; do
  echo "Service { ensure => running } service { 'app1': } -> $meddler -> service { 'app2': }" >site.pp
  apply 2 --modulepath "$T/code/modules"
  said "Service[app2]/ensure: ensure changed 'stopped' to 'running'"
done
link=/etc/systemd/system/multi-user.target.wants/app2.service
echo "Service { enable => true } service { 'app1': } -> file { '$link': ensure => absent } -> service { 'app2': }" >site.pp
apply 2
said "Service[app2]/enable: enable changed 'false' to 'true'"

{
  for name in one two three spare unit; do deb $name 1.0; done
  deb needy 1.0 'Depends: three'
  publish one two three needy
} >log 2>&1
echo "package { ['one', 'two', 'three']: ensure => latest } package { ['spare', 'gone', 'lost']: ensure => absent }" >site.pp
traced 0
ran dpkg-query 2
ran apt-cache 1

# What an earlier resource has removed, installed or published is seen.
cat >site.pp <<'END'
package { 'one': ensure => latest } -> package { 'gone': ensure => absent }
-> exec { '/usr/bin/dpkg -r two && /usr/bin/dpkg -i /srv/repo/spare_1.0.deb': path => '/usr/bin:/usr/sbin' }
-> package { 'two': } -> package { 'spare': ensure => absent }
-> exec { '/usr/bin/apt-get -qq update': } -> package { 'three': ensure => latest }
END
deb three 2.0 2>log
apply 2
said 'Package[two]/ensure: created' 'Package[spare]/ensure: removed' "Package[three]/ensure: ensure changed '1.0' to '2.0'"

# A change that another package brought about still has its event, for which a subscriber may be waiting.
echo "package { 'three': ensure => absent } -> package { 'needy': ensure => absent }" >site.pp
apply 2
said 'Package[needy]/ensure: removed'
