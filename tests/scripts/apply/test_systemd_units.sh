#!/bin/sh
# With the real systemd, units on which Puppet gives a wrong result.
# needs: systemd
[ -n "${BOOTED:-}" ] || exec "$RIG/../systemd-host" env BOOTED=yes "$0"
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"

etc=/etc/systemd/system
# unit FILE COMMAND [LINES]
unit() { printf '[Service]\nExecStart=%s\n%b\n[Install]\nWantedBy=multi-user.target\n' "$2" "${3:-}" >"$1"; }
# is QUESTION UNIT ANSWER
is() { [ "$(systemctl "is-$1" "$2")" = "$3" ] || fail "$2 is $(systemctl "is-$1" "$2"), not $3"; }

mkdir -p /opt/x $etc/dated.service.d
unit $etc/looping.service /bin/false 'Restart=always\nRestartSec=1h'
for file in $etc/dated $etc/own /opt/x/linked; do unit "$file.service" '/bin/sleep infinity'; done
printf '[Service]\nEnvironment=FROM=old\n' >$etc/dated.service.d/a.conf
systemctl --quiet enable /opt/x/linked.service own
systemctl start looping dated own
wait_for "[ \$(systemctl is-active looping) = activating ]"

# A crash loop is stopped, and a unit that is kept elsewhere keeps its link.
echo "service { 'looping': ensure => stopped; 'linked': ensure => running, enable => false }" >site.pp
apply 2
apply 0
[ "$(systemctl is-active looping)" != activating ] || fail 'the loop goes on'
is enabled linked linked
is active linked active

# The mask would take the place of the unit's file.
echo "service { 'own': ensure => stopped, enable => mask }" >site.pp
apply 4
said 'cannot mask own'
is enabled own enabled
is active own active

printf '[Service]\nEnvironment=FROM=new\n' >a.conf
touch -d 2020-01-01 a.conf
echo "exec { '/bin/cp -p $T/a.conf $etc/dated.service.d': } ~> service { 'dated': }" >site.pp
apply 2
tr '\0' '\n' <"/proc/$(systemctl show --property MainPID --value dated)/environ" >log
said FROM=new
