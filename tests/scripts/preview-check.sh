#!/bin/sh
# What `check` finds.
BUNRAKU=$(realpath "$1") exec /usr/bin/python3 -B "$(dirname "$0")/preview/preview_check_test.py"
