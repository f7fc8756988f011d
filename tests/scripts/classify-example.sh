#!/bin/sh
# examples/inventory through classify, compile and apply, and through real Ansible and Puppet.
set -eu
scripts=$(cd "$(dirname "$0")" && pwd)
if [ ! -x /usr/bin/puppet ] || ! command -v ansible-playbook >/dev/null; then
  echo "skipped: this needs Debian's puppet-agent and ansible-core"
  exit 77
fi
"$scripts/../throwaway" true 2>/dev/null || { echo 'skipped: this needs root and overlay mounts'; exit 77; }
exec "$scripts/../throwaway" env BUNRAKU="$(realpath "$1")" \
  /usr/bin/python3 -B -m unittest discover -s "$scripts/classify" -p example_inventory.py
