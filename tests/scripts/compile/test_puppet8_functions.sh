#!/bin/sh
# What Puppet 8 added to the built-in functions. The recorded cases come from Puppet 7, so they cannot hold these.
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"
echo '{}' >"$T/facts.json"
cat >"$T/site.pp" <<'MANIFEST'
$results = [
  split(Sensitive('a,b'), ',') == Sensitive(['a', 'b']),
  regsubst(['ab', Sensitive('ac')], /a/, 'x') == ['xb', Sensitive('xc')],
  regsubst(Sensitive(['ab']), 'a', 'x') == Sensitive(['xb']),
  max(SemVer('1.10.0'), SemVer('1.9.0')) == SemVer('1.10.0'),
  min([Timespan({ days => 10 }), Timespan({ days => 9 })]) == Timespan({ days => 9 }),
]
if false in $results { fail($results) }
MANIFEST
"$program" compile node --compat 8 --facts "$T/facts.json" --manifest "$T/site.pp" \
  --confdir "$T" --codedir "$T" --vardir "$T" >/dev/null
