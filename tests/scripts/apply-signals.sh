#!/bin/sh
# SIGTERM and SIGINT stop a run after the current resource, and it still writes its report.
# shellcheck source=tests/scripts/apply/common.sh
. "$(dirname "$0")/apply/common.sh"
enter_scratch

for signal in TERM INT; do
  rm -rf var finished
  # The template starts Ruby, which would like the signals for itself.
  cat >site.pp <<END
exec { inline_template('current'): command => 'kill -$signal \$PPID; sleep 0.2; touch $T/finished', provider => shell }
file { '$T/later': ensure => file }
END
  apply 1
  said 'Exec[current]/returns: executed successfully' 'Stopped by a signal' '1 changed, 0 failed, 1 skipped'
  [ -e finished ] || fail 'the current resource was cut short'
  missing later
  grep -q '^transaction_completed: false' var/state/last_run_report.yaml || fail 'the report does not say so'
  grep -q '^  changed: 1' var/public/last_run_summary.yaml || fail 'the summary is wrong'
done

cat >site.pp <<'END'
exec { 'kill $PPID; sleep 0.2; kill $PPID': provider => shell }
END
apply 143
