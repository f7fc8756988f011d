#!/bin/sh
# The packaged units under the real systemd: readiness, the journal, environment files, and a run that stops its own daemon.
# needs: systemd
[ -n "${BOOTED:-}" ] || exec "$RIG/../systemd-host" env BOOTED=yes "$0"
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"
open_project
rm -rf /etc/puppet /etc/puppetlabs/puppet /var/lib/puppet /etc/default/puppet*
# Not removed: other tests may be adding to the real machine's cache, which shows through.
mkdir -p /var/cache/puppet
mount -t tmpfs -o mode=755 tmpfs /var/cache/puppet
ln -sf "$program" /usr/local/bin/bunraku
cp "$project"/packaging/systemd/*.service /lib/systemd/system
# Each case starts the units afresh, which systemd would soon take for a crash loop.
mkdir -p /etc/systemd/system/bunraku-.service.d /etc/sysconfig
printf '[Unit]\nStartLimitIntervalSec=0\n' >/etc/systemd/system/bunraku-.service.d/test.conf
systemctl daemon-reload
systemctl set-environment BUNRAKU_INSTALLED_PUPPET= ${ASAN_OPTIONS:+"ASAN_OPTIONS=$ASAN_OPTIONS"}

config=$(bunraku config print config)
production=$(bunraku config print environmentpath)/production
lock=$(bunraku config print agent_catalog_run_lockfile)
mkdir -p "$(dirname "$config")" "$production/manifests"
printf '[main]\nserver = foo.example.com\ncertname = foo.example.com\n' >"$config"

main_pid() { systemctl show --property MainPID --value "bunraku-$1"; }
# logged UNIT PRIORITY TEXT
logged() { wait_for "journalctl --unit bunraku-$1 --priority $2..$2 --output cat | grep -qF -- '$3'"; }
# start_agent CODE: a new daemon's first run waits for the file `go`, and then has this code. It writes its id to `first`
# before, and to `last` after.
start_agent() {
  systemctl stop bunraku-agent
  rm -f change first go last
  cat >"$production/manifests/site.pp" <<END
Exec { refreshonly => true, provider => shell }
file { '$T/change': content => '' }
~> exec { 'first': command => 'cat $lock >$T/first; until [ -e $T/go ]; do sleep 0.02; done' }
~> $1
-> exec { 'last': command => 'cat $lock >$T/last', subscribe => File['$T/change'] }
END
  exits 0 systemctl start bunraku-agent
  old=$(main_pid agent)
  wait_for '[ -s first ]'
  run=$(cat first)
}
# run_agent CODE: the same, up to the end of the run, which must not leave anything to the next.
run_agent() {
  start_agent "$1"
  touch go
  wait_for "[ ! -e /proc/$run ]"
  holds last "$run"
}
replaced() {
  exits 0 systemctl is-active bunraku-agent
  [ "$(main_pid agent)" != "$old" ] || fail "the old daemon outlasted $1"
}

# The start ends when the server takes requests, and fails if it never does.
echo 'FROM_DEBIAN=one' >/etc/default/puppetserver
echo 'FROM_RHEL=two' >/etc/sysconfig/puppetserver
exits 0 systemctl start bunraku-server
exits 0 bunraku ca list --all
said foo.example.com
tr '\0' '\n' <"/proc/$(main_pid server)/environ" >log
said FROM_DEBIAN=one FROM_RHEL=two
logged server notice 'Listening on'
curl --silent --insecure --noproxy '*' https://localhost:8140/puppet-ca/v1/certificate_statuses/all >log
logged server warning 'Forbidden request'

echo 'PUPPET_EXTRA_OPTS="--runinterval nonsense"' >/etc/default/puppet
exits 1 systemctl start bunraku-agent
logged agent err runinterval
systemctl stop bunraku-agent
rm /etc/default/puppet

# A run's programs must not speak to systemd for the daemon.
echo 'PUPPET_EXTRA_OPTS="--runinterval 1d --log_level info"' >/etc/sysconfig/puppet
run_agent "exec { '/usr/bin/env >$T/seen': } -> notify { 'careful': loglevel => warning }"
grep -q PUPPET_EXTRA_OPTS seen || fail 'the environment file was not read'
! grep NOTIFY_SOCKET seen || fail 'a program was told of the socket'
logged agent info 'Applying configuration'
logged agent warning careful

# After a reload the same process is ready again.
for unit in agent server; do
  before=$(main_pid $unit)
  for _ in 1 2 3; do exits 0 systemctl reload bunraku-$unit; done
  logged $unit notice Restarting
  wait_for "[ \$(systemctl is-active bunraku-$unit) = active ]"
  [ "$(main_pid $unit)" = "$before" ] || fail "a reload replaced the process of the $unit"
done

run_agent "service { 'bunraku-agent': ensure => running }"
replaced 'a restart'
logged agent notice "goes on as process $run"

run_agent "service { 'bunraku-agent': ensure => stopped }"
exits 3 systemctl is-active bunraku-agent

# As a package's script does it.
mkdir -p package/DEBIAN
printf '%s\n' 'Package: upgrade' 'Version: 1' 'Architecture: all' 'Maintainer: Nobody <nobody@example.com>' \
  'Description: restarts the agent' >package/DEBIAN/control
printf '#!/bin/sh\nsystemctl try-restart bunraku-agent.service\n' >package/DEBIAN/postinst
chmod 755 package/DEBIAN/postinst
dpkg-deb --build package upgrade.deb >log
run_agent "package { 'upgrade': provider => dpkg, source => '$T/upgrade.deb' }"
replaced 'an upgrade'

# With no service manager between them.
pidfile=$(bunraku config print pidfile --section agent)
run_agent "exec { 'kill': command => 'kill \$(cat $pidfile); while [ -e $pidfile ]; do sleep 0.02; done' }"

run_agent "service { 'bunraku-server': ensure => running }"

# A restart that reaches the agent through another unit is the run's own too.
printf '[Service]\nType=oneshot\nRemainAfterExit=yes\nExecStart=/bin/true\n' >/etc/systemd/system/whole.service
mkdir /etc/systemd/system/bunraku-agent.service.d
printf '[Unit]\nPartOf=whole.service\nAfter=whole.service\n' >/etc/systemd/system/bunraku-agent.service.d/part.conf
systemctl daemon-reload
systemctl start whole
run_agent "service { 'whole': ensure => running }"
wait_for "[ \$(systemctl is-active bunraku-agent) = active ]"
replaced 'a restart of what it is part of'

# A stop that comes while the run starts an unrelated service is not.
printf '[Service]\nType=oneshot\nExecStart=/bin/sh -c "until [ -e %s/up ]; do sleep 0.02; done"\n' "$T" \
  >/etc/systemd/system/slow.service
start_agent "service { 'slow': ensure => running } -> service { 'bunraku-agent': ensure => running }"
touch go
wait_for "[ \$(systemctl is-active slow) = activating ]"
systemctl stop bunraku-agent
logged agent notice "stops after that resource as process $run"
touch up
wait_for "[ ! -e /proc/$run ]"
missing last
exits 3 systemctl is-active bunraku-agent

# Anyone else's stop still ends the run after its current resource, and waits for that.
start_agent "notify { 'skipped': }"
systemctl stop --no-block bunraku-agent
# The signal has reached the run when no process of the unit has one pending.
wait_for "[ \$(systemctl is-active bunraku-agent) = deactivating ]"
for process in $(pgrep --full '^bunraku agent'); do
  wait_for "grep -q '^ShdPnd:.0*$' /proc/$process/status && grep -q '^State:.S' /proc/$process/status"
done
touch go
systemctl stop bunraku-agent
wait_for "[ \$(journalctl --unit bunraku-agent --priority err..err | grep -c 'Stopped by a signal') -ge 2 ]"
missing last "/proc/$run"
