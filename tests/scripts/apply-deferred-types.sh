#!/bin/sh
# Every native and vendored type, with each of its attributes Deferred in turn. SEED chooses the order of the resources.
# shellcheck source=tests/scripts/apply/common.sh
. "$(dirname "$0")/apply/common.sh"
[ -d "$(dirname "$program")/vendor_modules" ] || { echo 'skipped: this needs the vendored modules'; exit 77; }
ruby -raugeas -e '' 2>/dev/null || { echo 'skipped: this needs the package ruby-augeas'; exit 77; }
needs_root "$@"

exec python3 -B "$scripts/apply/deferred_types.py" "$program"
