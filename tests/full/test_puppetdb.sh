#!/bin/sh
# Debian's PuppetDB, fed and asked through our client, still gives the recorded answers.
# needs: root puppetdb
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"
cases=$tests/scripts/query
"$cases/record" "$program" "$T"
for file in answers.jsonl commands.jsonl; do diff "$cases/$file" "$file" >log || fail "$file is stale"; done
