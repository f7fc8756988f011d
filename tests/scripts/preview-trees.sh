#!/bin/sh
# Where a preview finds its code and its nodes, and that it leaves both alone.
BUNRAKU=$(realpath "$1") exec /usr/bin/python3 -B "$(dirname "$0")/preview/preview_trees_test.py"
