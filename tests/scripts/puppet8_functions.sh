#!/bin/sh
# What Puppet 8 added to the built-in functions. The recorded cases come from Puppet 7, so they cannot hold these.
set -eu
program=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
echo '{}' >"$work/facts.json"
cat >"$work/site.pp" <<'MANIFEST'
$results = [
  split(Sensitive('a,b'), ',') == Sensitive(['a', 'b']),
  regsubst(['ab', Sensitive('ac')], /a/, 'x') == ['xb', Sensitive('xc')],
  regsubst(Sensitive(['ab']), 'a', 'x') == Sensitive(['xb']),
  max(SemVer('1.10.0'), SemVer('1.9.0')) == SemVer('1.10.0'),
  min([Timespan({ days => 10 }), Timespan({ days => 9 })]) == Timespan({ days => 9 }),
]
if false in $results { fail($results) }
MANIFEST
"$program" compile node --compat 8 --facts "$work/facts.json" --manifest "$work/site.pp" \
  --confdir "$work" --codedir "$work" --vardir "$work" >/dev/null
