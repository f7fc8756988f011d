#!/bin/sh
# Puppet with PuppetDB still collects what tests/scripts/store/exports.json says.
# needs: root puppetdb
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"
"$tests/scripts/store/record" exports.json
diff "$tests/scripts/store/exports.json" exports.json >log || fail 'exports.json is stale'
