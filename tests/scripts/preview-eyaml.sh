#!/bin/sh
# Encrypted values in diff, why, check and lookup.
BUNRAKU=$(realpath "$1") exec /usr/bin/python3 -B "$(dirname "$0")/preview/preview_eyaml_test.py"
