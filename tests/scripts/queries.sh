#!/bin/sh
# PQL on SQLite and on PostgreSQL against PuppetDB's recorded answers, and our client against stand-ins for PuppetDB.
# shellcheck source=tests/scripts/apply/common.sh
. "$(dirname "$0")/apply/common.sh"
ls /usr/lib/postgresql/*/bin/initdb >/dev/null 2>&1 || { echo 'skipped: this needs the package postgresql'; exit 77; }
needs_root "$@"

"$scripts/store/postgresql" start
BUNRAKU_TEST_POSTGRESQL=$("$scripts/store/postgresql" create queries)
export BUNRAKU_TEST_POSTGRESQL BUNRAKU="$program"
cd "$scripts/query"
exec python3 -B -m unittest query_answers puppetdb_client
