#!/bin/sh
# Seeded random inventories give the same output as Debian's reclass.
/usr/bin/python3 -c 'import reclass' 2>/dev/null || { echo "skipped: this needs Debian's reclass"; exit 77; }
exec /usr/bin/python3 -B "$(dirname "$0")/classify/compare_reclass.py" "$1" --count 120
