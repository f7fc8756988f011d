#!/bin/sh
# Puppet 8's agent, from a Debian 13 system that is made once and kept, enrols and converges against our server.
# DEBIAN_MIRROR names the mirror; by default it is the one that apt uses.
set -eu
scripts=$(dirname "$0")/../scripts/server
system=${XDG_CACHE_HOME:-$HOME/.cache}/bunraku-tests/trixie-puppet
if [ "$(id -u)" != 0 ] || ! command -v debootstrap >/dev/null; then
  echo 'skipped: this needs root and debootstrap'
  exit 77
fi

if [ ! -d "$system" ]; then
  # shellcheck disable=SC2016  # apt expands this.
  mirror=${DEBIAN_MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)}
  rm -rf "$system.new"
  mkdir -p "$system.new"
  # In namespaces of its own, so that neither its mounts nor a daemon that a package starts can outlast it.
  unshare --mount --pid --fork --mount-proc \
    debootstrap --variant=minbase --include=puppet-agent,hostname trixie "$system.new" "$mirror" >&2
  mv "$system.new" "$system"
fi
AGENT_ROOT=$system exec "$scripts/run" "$1" "$scripts/server_puppet_agent.py"
