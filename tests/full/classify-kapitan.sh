#!/bin/sh
# References, queries and removed applications in random inventories, against kapicorp-reclass from PyPI.
set -eu
venv=$(mktemp -d)
trap 'rm -rf "$venv"' EXIT
/usr/bin/python3 -m venv "$venv"
"$venv/bin/pip" install --quiet kapicorp-reclass==2.0.0 || { echo 'skipped: PyPI cannot be reached'; exit 77; }
/usr/bin/python3 -B "$(dirname "$0")/../scripts/classify/compare_reclass.py" "$1" \
  --python "$venv/bin/python" --kapitan --count 1000
