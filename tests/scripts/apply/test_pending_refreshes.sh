#!/bin/sh
# A refresh that a run does not deliver is delivered, once, by the next run of the same catalog.
# needs: throwaway
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"
settings="$settings --rundir $T/run"

# The file `gate` holds a command that runs between the change and the refresh.
manifest() {
  cat >site.pp <<END
Exec { provider => shell, cwd => '$T', path => '/usr/bin:/bin' }
exec { 'gate': command => '. ./gate', onlyif => 'test -e gate' }
define restarter() { exec { \$title: command => "echo >>\${title}.count", refreshonly => true, require => Exec['gate'] } }
END
  cat >>site.pp
}
usual() {
  manifest <<END
file { '$T/app.conf': content => '$1', before => Exec['gate'], notify => Restarter['app'], ${2:-} }
restarter { 'app': ${3:-} }
END
}
refreshed() { touch "${2:-app}.count"; [ "$(wc -l <"${2:-app}.count")" -eq "$1" ] || fail "${2:-app} was not refreshed $1 times"; }
records() { find var/state run -path '*pending_refreshes*' -type f -exec cat {} + 2>/dev/null || true; }
afresh() { [ -z "$(records)" ] || fail 'a refresh is still on record'; rm -f ./*.count gate; }
# leave_pending CONTENT
leave_pending() { usual "$@"; echo false >gate; apply 6; rm gate; refreshed 0; }
delivers_once() { apply 2; refreshed 1; apply 0; refreshed 1; afresh; }

usual first
delivers_once

# shellcheck disable=SC2016  # The gate's shell expands it.
for stop in '1 kill -TERM $PPID' '137 kill -KILL $PPID' '6 false'; do
  usual "${stop%% *}"
  echo "${stop#* }" >gate
  apply "${stop%% *}"
  rm gate
  refreshed 0
  delivers_once
done

# Killed by the very change, before the engine hears of it.
manifest <<END
exec { 'touch made; kill -KILL \$PPID': creates => '$T/made', notify => Restarter['app'] }
restarter { 'app': }
END
apply 137
delivers_once

# No-op mode shows it, and neither delivers, drops nor records.
leave_pending noop
records >before
apply 0 --noop
said "Exec[app]: Would have triggered 'refresh'"
usual other
apply 0 --noop
usual noop '' 'noop => true'
apply 0
records | cmp -s before - || fail 'no-op mode changed the record'
refreshed 0
usual noop
delivers_once
usual unheard '' 'noop => true'
apply 2
afresh

# But it records for a change that `noop => false` really makes, unless the subscriber is really refreshed too.
usual forced 'noop => false'
apply 2 --noop
apply 0 --noop
refreshed 0
delivers_once
manifest <<END
file { '$T/app.conf': content => 'both', noop => false } ~> exec { 'echo >>app.count': refreshonly => true, noop => false }
END
apply 2 --noop
refreshed 1
afresh

# Left out by tags, or by a schedule.
usual tagged "tag => 'chosen'"
apply 2 --tags chosen
refreshed 0
delivers_once
usual scheduled '' "schedule => 'never'"
echo "schedule { 'never': period => never }" >>site.pp
apply 2
apply 0
usual scheduled
delivers_once

# A refresh that fails is tried again, and only then passed on. Through classes, only the failed one is repeated.
chain() {
  manifest <<END
class conf { file { '$T/app.conf': content => '$1' } }
class services { restarter { 'other': } exec { 'picky': command => 'test -e fine', refreshonly => true } }
include conf, services
restarter { 'app': subscribe => Exec['picky'] }
Class['conf'] ~> Class['services']
END
}
chain one
apply 6
for round in 2 3 4 5; do chain "$round"; apply 6; done
[ "$(find var/state/pending_refreshes -type f | wc -l)" -le 2 ] || fail 'the records grow with each run'
refreshed 0
touch fine
apply 2
refreshed 5 other
refreshed 1
afresh

# One that stops its run, as a reboot does, is not repeated for ever.
# shellcheck disable=SC2016  # The refresh's shell expands it.
for stop in '1 kill -TERM $PPID; false' '137 kill -KILL $PPID'; do
  manifest <<END
file { '$T/app.conf': content => '${stop%% *}' } ~> exec { 'echo >>app.count; ${stop#* }': refreshonly => true } -> Exec['gate']
END
  for round in 1 2 3; do apply "${stop%% *}"; done
  apply 0
  said 'Dropping the pending refresh, because three runs in a row were stopped in it'
  refreshed 3
  afresh
done

# The contents changed, though the change as a whole failed.
usual partial "owner => 'nobody-at-all'"
apply 4
holds app.conf partial
usual partial
delivers_once

# A change that failed, or that a kill prevented, refreshes nothing when it is withdrawn.
usual refused "validate_cmd => '/bin/false'"
apply 4
afresh
usual prevented "validate_cmd => '/bin/kill -KILL \$PPID'"
apply 137
[ -n "$(records)" ] || fail 'the refresh was not on record before the change'
usual partial
apply 0
refreshed 0
afresh

# Starting a service is as good as restarting it.
service() {
  manifest <<END
file { '$T/app.conf': content => '$1', before => Exec['gate'] }
~> service { 'app': ensure => running, provider => base, require => Exec['gate'],
  start => 'touch $T/running', status => 'test -e $T/running', restart => 'echo >>$T/app.count' }
END
}
service started
echo false >gate
apply 6
rm gate
apply 2
refreshed 0
afresh

# Another manifest neither gets it nor drops it, though it has a subscriber of the same name, and even inside the run.
leave_pending shared
sed "s/app.conf/other.conf/; s/notify => [^,]*,//; s|[.] [.]/gate|true|" \
  site.pp >other.pp
echo "$program apply $settings other.pp; $program apply $settings -e 'notify { x: }'; false" >gate
usual nested
apply 6
[ -e other.conf ] || fail 'the other manifest was not applied'
rm gate
refreshed 0
delivers_once

# One with the same subscription does: the manifest has moved, or code on the command line was edited.
leave_pending moved
# shellcheck disable=SC2086  # $settings is a list of words.
"$program" apply $settings -e "$(cat site.pp)" >log 2>&1 || true
refreshed 1
afresh

# A masterless run keeps its own, which `apply` does not drop.
masterless() {
  mkdir -p code/environments/production/manifests
  cp site.pp code/environments/production/manifests
  # shellcheck disable=SC2046  # $settings is a list of words.
  "$program" run --add here.example.com --transport local $(echo "$settings" | sed s/--detailed-exitcodes//) >log 2>&1
}
usual masterless
echo false >gate
! masterless || fail 'the gate did not fail the run'
holds app.conf masterless
rm gate
manifest </dev/null
apply 0
echo "restarter { 'app': }" | manifest
masterless || fail 'the masterless run failed'
refreshed 1
afresh

# The source may leave the catalog, but if the subscriber does, the refresh goes with it.
leave_pending orphaned
echo "restarter { 'app': }" | manifest
delivers_once
leave_pending gone
manifest </dev/null
apply 0
said 'Dropping the pending refresh of Exec[app]'
afresh

# A line cut short is passed over, and a newer release's record is left alone.
leave_pending torn
for record in var/state/pending_refreshes/*; do printf '\n{"done":["Exec[app]"' >>"$record"; done
delivers_once
echo '{"format":2}' >var/state/pending_refreshes/newer.jsonl
apply 0
said 'is from a newer release'
rm var/state/pending_refreshes/newer.jsonl

# Thousands of changes and subscribers on either side of two classes: each subscriber is written at most twice.
manifest <<END
class conf { Integer[1, 1000].each |\$n| { notify { "n\${n}": } } }
class services { Integer[1, 1000].each |\$n| { exec { "true \${n}": refreshonly => true } } }
include conf, services
Class['conf'] -> Exec['gate'] -> Class['services']
Class['conf'] ~> Class['services']
END
echo false >gate
apply 6
[ "$(records | grep -o 'Exec\[true' | wc -l)" -le 2000 ] || fail 'the record grows faster than the catalog'
rm -r var/state/pending_refreshes gate

# With the state directory full or read-only, the record is in `rundir`. Without either, the change is not made.
mount -t tmpfs -o size=64k tmpfs var/state
! cat /dev/zero >var/state/ballast 2>/dev/null || fail 'the disk did not fill'
leave_pending full
delivers_once
mount -o remount,ro var/state
leave_pending read-only
delivers_once
mount -t tmpfs -o ro tmpfs run
usual unrecorded
echo "file { '$T/free': content => 'x' }" >>site.pp
apply 6
said 'the refresh of Exec[app] could not be recorded'
holds app.conf read-only
holds free x
