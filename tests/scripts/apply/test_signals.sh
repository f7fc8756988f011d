#!/bin/sh
# SIGTERM and SIGINT stop a run after the current resource, and it still writes its report.
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"

# send SIGNAL PID: returns once the process has taken the signal. Two that were pending together would count as one.
cat >send <<'END'
kill -"$1" "$2"
while grep -qs '^ShdPnd:.*[1-9a-f]' "/proc/$2/status"; do sleep 0.01; done
END

for signal in TERM INT; do
  rm -rf var finished
  # The template starts Ruby, which would like the signals for itself.
  cat >site.pp <<END
exec { inline_template('current'): command => 'sh $T/send $signal \$PPID; touch $T/finished', provider => shell }
file { '$T/later': ensure => file }
END
  apply 1
  said 'Exec[current]/returns: executed successfully' 'Stopped by a signal' '1 changed, 0 failed, 1 skipped'
  [ -e finished ] || fail 'the current resource was cut short'
  missing later
  grep -q '^transaction_completed: false' var/state/last_run_report.yaml || fail 'the report does not say so'
  grep -q '^  changed: 1' var/public/last_run_summary.yaml || fail 'the summary is wrong'
done

cat >site.pp <<END
exec { 'sh $T/send TERM \$PPID; kill \$PPID': provider => shell }
END
apply 143
