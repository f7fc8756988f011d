#!/bin/sh
# With --batch_packages, neighbouring packages install in one run of apt, and each still has its own event.
# needs: throwaway
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"
put() { mkdir -p "$(dirname "$1")" && cat >"$1"; }
# shellcheck source=/dev/null
. "$tests/behaviour/lib/apt.sh"
for name in one two three four five six seven eight; do deb $name 1.0; done 2>log
publish >log 2>&1
echo "DPkg::Pre-Invoke { \"echo run >>$T/runs\"; };" >/etc/apt/apt.conf.d/count

cat >site.pp <<'END'
package { ['one', 'two', 'three']: }
exec { '/usr/bin/test -e /etc/three.conf -a ! -e /etc/four.conf': }
package { 'four': }
END
apply 2 --batch_packages
said 'Package[one]/ensure: created' 'Package[two]/ensure: created' 'Package[three]/ensure: created'
[ "$(wc -l <runs)" -eq 2 ] || fail "apt ran $(wc -l <runs) times, not twice"

# A package that does not exist fails alone.
echo "package { ['five', 'missing', 'six']: }" >site.pp
apply 6 --batch_packages
said 'Package[five]/ensure: created' 'Package[six]/ensure: created' 'Error: /Stage[main]/Main/Package[missing]'

# The first package's turn installs them all, so a run that stops there owes the refreshes of the others.
cat >site.pp <<'END'
package { ['seven', 'eight']: }
exec { "/bin/touch ${t}/refreshed": refreshonly => true, subscribe => Package['eight'] }
END
echo "DPkg::Post-Invoke { \"kill \$(cat $T/pid)\"; };" >/etc/apt/apt.conf.d/stop
# shellcheck disable=SC2086  # $settings is a list of words.
sh -c 'echo $$ >pid; exec "$@"' sh "$program" apply $settings --batch_packages site.pp >log 2>&1 || true
said 'Stopped by a signal' '1 changed, 0 failed, 2 skipped'
rm /etc/apt/apt.conf.d/stop
apply 2
said "Triggered 'refresh'" '1 changed'
