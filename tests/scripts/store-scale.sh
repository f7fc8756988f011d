#!/bin/sh
# examples/scale with 200 simulated agents: a server is killed and PostgreSQL crashes, and no report is lost.
# shellcheck source=tests/scripts/apply/common.sh
. "$(dirname "$0")/apply/common.sh"
ls /usr/sbin/haproxy /usr/lib/postgresql/*/bin/initdb >/dev/null 2>&1 || { echo 'skipped: this needs haproxy and postgresql'; exit 77; }
needs_root "$@"
"$scripts/store/postgresql" start
"$scripts/store/postgresql" create puppet >/dev/null
BUNRAKU=$program PGPASSWORD=hunter2 exec python3 -B "$scripts/store/store_scale.py"
