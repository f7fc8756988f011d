#!/bin/sh
# Debian's PuppetDB, fed and asked through our client, still gives the recorded answers.
set -eu
cases=$(dirname "$0")/../scripts/query
[ -e /usr/share/puppetdb/puppetdb.jar ] || { echo 'skipped: this needs the package puppetdb'; exit 77; }
[ "$(id -u)" = 0 ] || { echo 'skipped: this needs root'; exit 77; }
fresh=$(mktemp -d)
trap 'rm -rf "$fresh"' EXIT
"$cases/record" "$1" "$fresh"
diff "$cases/answers.jsonl" "$fresh/answers.jsonl"
diff "$cases/commands.jsonl" "$fresh/commands.jsonl"
