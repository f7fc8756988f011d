#!/bin/sh
# Puppet with PuppetDB still collects what tests/scripts/store/exports.json says. With --record, it rewrites that file.
set -eu
tests=$(cd "$(dirname "$0")/.." && pwd)
[ -f /usr/share/puppetdb/puppetdb.jar ] || { echo 'skipped: this needs puppetdb and puppet-terminus-puppetdb'; exit 77; }
"$tests/throwaway" true 2>/dev/null || { echo 'skipped: this needs root and overlay mounts'; exit 77; }
answers=$("$tests/throwaway" python3 -B "$tests/scripts/store/export_cases.py")
if [ "${1:-}" = --record ]; then printf '%s\n' "$answers" >"$tests/scripts/store/exports.json"; fi
printf '%s\n' "$answers" | diff "$tests/scripts/store/exports.json" -
