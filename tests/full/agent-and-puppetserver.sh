#!/bin/sh
# Our agent against Debian's puppetserver, and a CA directory that goes from it to our server and back. About five minutes.
command -v puppetserver >/dev/null || { echo "skipped: this needs Debian's puppetserver"; exit 77; }
# shellcheck source=tests/scripts/agent/launch.sh
. "$(dirname "$0")/../scripts/agent/launch.sh"
launch full/agent/agent_puppetserver.py "$@"
