#!/bin/sh
here=$(dirname "$0")
exec "$here/server/run" "$1" "$here/server/server_versions.py"
