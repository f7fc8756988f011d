#!/bin/sh
# What `diff` reports.
BUNRAKU=$(realpath "$1") exec /usr/bin/python3 -B "$(dirname "$0")/preview/preview_diff_test.py"
