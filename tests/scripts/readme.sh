#!/bin/sh
# The README's examples work, and print what it shows.
# shellcheck source=tests/scripts/apply/common.sh
. "$(dirname "$0")/apply/common.sh"
needs_root "$@"
exec python3 -B "$scripts/readme/readme_examples.py" "$program"
