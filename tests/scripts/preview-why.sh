#!/bin/sh
# What `why` answers.
BUNRAKU=$(realpath "$1") exec /usr/bin/python3 -B "$(dirname "$0")/preview/preview_why_test.py"
