#!/bin/sh
# The store's commands on SQLite, on PostgreSQL and behind PgBouncer, and its unit tests again on PostgreSQL.
# shellcheck source=tests/scripts/apply/common.sh
. "$(dirname "$0")/apply/common.sh"
ls /usr/lib/postgresql/*/bin/initdb >/dev/null 2>&1 || { echo 'skipped: this needs the package postgresql'; exit 77; }
[ -x /usr/sbin/pgbouncer ] || { echo 'skipped: this needs the package pgbouncer'; exit 77; }
# The modules are fetched once, which cannot be done from inside.
[ "${2:-}" = --inside ] || MODULES=$("$scripts/../conformance/conform" modules)
export MODULES
needs_root "$@"

control=$scripts/store/postgresql
"$control" start
BUNRAKU_TEST_POSTGRESQL=$("$control" create unit) BUNRAKU_TEST_POSTGRESQL_CONTROL=$control \
  "$(dirname "$program")/tests/store_test"
BUNRAKU=$program exec python3 -B "$scripts/store/store_commands.py"
