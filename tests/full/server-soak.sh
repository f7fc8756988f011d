#!/bin/sh
scripts=$(dirname "$0")/../scripts/server
exec "$scripts/run" "$1" "$scripts/server_soak.py"
