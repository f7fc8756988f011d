#!/bin/sh
# Puppet 8's agent, from a Debian 13 system, enrols and converges against our server.
set -eu
tests=$(dirname "$0")/..
if [ "$(id -u)" != 0 ] || ! command -v debootstrap >/dev/null; then
  echo 'skipped: this needs root and debootstrap'
  exit 77
fi
system=$("$tests/debian-system" trixie puppet-agent,hostname)
AGENT_ROOT=$system exec "$tests/scripts/server/run" "$1" "$tests/scripts/server/server_puppet_agent.py"
