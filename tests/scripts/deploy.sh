#!/bin/sh
# Puppetfiles, locks, environments and the module tool, with real git repositories and a Forge on the loopback interface.
set -eu
BUNRAKU=$(realpath "$1")
export BUNRAKU
cd "$(dirname "$0")/deploy"
exec python3 -B -m unittest discover
