#!/bin/sh
# Under the real systemd: services that are asked about together get the answers that each gets alone, and none is stale.
# needs: systemd
[ -n "${BOOTED:-}" ] || exec "$RIG/../systemd-host" env BOOTED=yes "$0"
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"
units=/etc/systemd/system
service='[Service]\nExecStart=/bin/sleep infinity\n'
install='[Install]\nWantedBy=multi-user.target\n'
unit() { printf '%b' "$2" >"$units/$1"; }

for name in on off masked runtime php8.2-fpm both pool@ first second; do unit $name.service "$service$install"; done
unit named.service "$service${install}Alias=nickname.service\n"
unit static.service "$service"
unit indirect.service "${service}[Install]\nAlso=off.service\n"
unit failed.service "[Service]\nType=oneshot\nExecStart=/bin/false\n$install"
unit tick.timer '[Timer]\nOnActiveSec=1d\nUnit=static.service\n[Install]\nWantedBy=timers.target\n'
printf '%b' "$service$install" >linked.service
for name in oldon oldoff both; do
  printf '%s\n' '#!/bin/sh' '### BEGIN INIT INFO' "# Provides: $name" '# Default-Start: 2 3 4 5' '# Default-Stop: 0 1 6' \
    '### END INIT INFO' >/etc/init.d/$name
  chmod +x /etc/init.d/$name
  update-rc.d $name defaults
done
update-rc.d oldoff disable
mkdir -p /etc/systemd/system-generators
printf '#!/bin/sh\ncp %s %s\n' $units/static.service "\$1/generated.service" >/etc/systemd/system-generators/sample
chmod +x /etc/systemd/system-generators/sample
rm $units/masked.service
{
  systemctl mask masked
  systemctl link "$T/linked.service"
  systemctl enable --runtime runtime
  systemctl enable --now on named pool@one pool@three tick.timer php8.2-fpm first second
  systemctl start oldon generated
  systemctl start failed || true
} >log 2>&1

# Counts the runs of systemctl.
mkdir bin
printf '#!/bin/sh\necho "$*" >>%s\nexec %s "$@"\n' "$T/asked" "$(command -v systemctl)" >bin/systemctl
chmod +x bin/systemctl
PATH=$T/bin:$PATH

names='on off masked runtime php8.2-fpm both pool@ pool@one pool@two pool@three named nickname static indirect failed
  tick.timer linked oldon oldoff generated nowhere on.service'
pending() { "$program" apply --noop --vardir var --confdir conf --color=false -e "$1" 2>&1 | grep -F 'Service[' || true; }
for wanted in 'ensure => running' 'ensure => stopped' 'enable => true' 'enable => false' 'enable => mask'; do
  all=''
  for name in $names; do
    pending "service { '$name': $wanted }"
    all="$all service { '$name': $wanted }"
  done >alone
  [ -s alone ] || fail "nothing differs from $wanted"
  pending "$all" | diff alone - >log || fail "together, the answers for $wanted differ"
  # Only the unusual units are asked about alone.
  : >asked
  pending "$all" >log
  [ "$(wc -l <asked)" -le 16 ] || fail "systemctl ran $(wc -l <asked) times for $wanted"
done

: >asked
echo "service { ['on', 'named', 'php8.2-fpm', 'tick.timer', 'first']: ensure => running, enable => true }" >site.pp
apply 0
[ "$(wc -l <asked)" -eq 2 ] || fail "systemctl ran $(wc -l <asked) times, not twice"

# between CODE: applies it between two services, of which the second was in order when the first was asked about.
between() {
  echo "Service { ensure => running, enable => true } service { 'first': } -> $1 -> service { 'second': }" >site.pp
  apply 2
}
between "exec { '/bin/systemctl stop second': }"
said "Service[second]/ensure: ensure changed 'stopped' to 'running'"
between "exec { '/bin/false': unless => '/bin/systemctl disable second' }"
said "Service[second]/enable: enable changed 'false' to 'true'"
between "file { '$units/multi-user.target.wants/second.service': ensure => absent }"
said "Service[second]/enable: enable changed 'false' to 'true'"

# A unit that a file makes during the run, and one that another's start pulls in.
cat >site.pp <<END
Service { ensure => running, enable => true }
service { 'first': }
-> file { '$units/new.service': content => "[Unit]\nWants=off.service\n$service$install" }
-> service { 'new': }
-> service { 'off': enable => false }
END
apply 2
said "Service[new]/ensure: ensure changed 'stopped' to 'running'" '2 changed'
exits 0 systemctl is-enabled new
