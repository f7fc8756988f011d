#!/bin/sh
# The inventory's format and errors, `classify`, `reclass`, and compiling from an inventory.
BUNRAKU=$(realpath "$1") exec /usr/bin/python3 -B -m unittest discover -s "$(dirname "$0")/classify" -p 'test_inventory_*.py'
