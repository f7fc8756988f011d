#!/bin/sh
here=$(dirname "$0")
[ -x /usr/bin/puppet ] || { echo "skipped: this needs Debian's puppet-agent"; exit 77; }
exec "$here/server/run" "$1" "$here/server/server_puppet_agent.py"
