#!/bin/sh
# Runs that share a state directory take turns, and no lock outlives its run.
# needs: throwaway
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"
: >log

# start NAME CODE [FLAG...]: applies CODE in the background. Its output is in NAME.log.
start() {
  name=$1 code=$2
  shift 2
  # shellcheck disable=SC2086  # $settings is a list of words.
  "$program" apply $settings "$@" -e "Exec { path => '/usr/bin:/bin' } $code" >"$name.log" 2>&1 &
}
ends_with() { status=0; wait "$1" || status=$?; [ "$status" -eq "$2" ] || fail "a run exited with $status, not $2"; }
held="exec { 'touch $T/begun; until test -e $T/go; do sleep 0.02; done; echo first >>$T/order': provider => shell }"

echo 'A second run waits for the first, and only then gathers facts'
mkdir -p facts.d
start first "$held -> file { '$T/facts.d/phase.txt': content => 'phase=later' }"
first=$!
wait_for "test -e begun"
start second "exec { \"echo \${facts[phase]} >>$T/order\": }" --pluginfactdest "$T/facts.d"
second=$!
wait_for "grep -q 'Waiting, since another run is in progress: process $first' second.log"
echo "notify { 'impatient': }" >site.pp
apply 1 --maxwaitforlock 0
said 'gave up after 0 seconds (maxwaitforlock)' "process $first"
apply 2 --statedir "$T/other-state"
touch go
ends_with $first 2
ends_with $second 2
holds order "$(printf 'first\nlater')"

echo 'Runs that a run starts go ahead within its turn, one at a time'
# Each stays inside until two have had to wait, or have ended.
echo "until [ \$(cat $T/inner?.log | grep -c 'Waiting, since\|Applied catalog') -ge 2 ]; do sleep 0.02; done" >stay
cat >inner.pp <<END
exec { 'mkdir $T/alone && sh $T/stay && rmdir $T/alone && echo inner >>$T/nested': provider => shell }
END
inner="env -i PATH=/usr/bin $program apply $settings $T/inner.pp"
echo "exec { 'for n in 1 2 3; do $inner >$T/inner\$n.log & done; wait': provider => shell, timeout => 100 }" >site.pp
apply 2
holds nested "$(printf 'inner\ninner\ninner')"

echo 'A killed run leaves no lock, although a process that its Ruby forked lives on'
rm begun go
start killed "notice(inline_template('<% fork { sleep 0.02 until File.exist?(\"$T/go\"); exit! } %>')) $held"
wait_for "test -e begun"
kill -KILL $!
ends_with $! 137
echo "notify { 'next': }" >site.pp
apply 2 --maxwaitforlock 0
touch go

echo 'A state directory that cannot be written does not stop a run'
mkdir read-only
mount -t tmpfs -o ro none read-only
apply 2 --statedir "$T/read-only"
said 'Cannot take turns with other runs'
umount read-only
