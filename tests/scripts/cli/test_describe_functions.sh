#!/bin/sh
# `describe --functions` explains every built-in function, and docs/functions.md lists the same ones.
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"
run() { "$program" describe --functions "$@" >log 2>&1; }

run
if grep -v ' - .' log; then fail 'these have no description'; fi
cut -d' ' -f1 log | sort >built-in
# shellcheck disable=SC2016  # The backquotes are Markdown's.
sed -n '/^| Topic/,/^$/p' "$project/docs/functions.md" | grep -o '`[a-z0-9_]*`' | tr -d '`' | sort >listed
diff built-in listed || fail 'docs/functions.md does not list the built-in functions'

run join
# shellcheck disable=SC2016  # These are Puppet's variables.
said 'The elements as one String.' 'join(Array $items, String $separator?)'
if run jion; then fail 'an unknown function is described'; fi
said "did you mean 'join'?"
