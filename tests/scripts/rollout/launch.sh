# shellcheck shell=bash
# Runs a file of Python tests on the controller of three test hosts. The arguments are the program's path and, to run
# only some tests, their names.
set -euo pipefail
scripts=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=examples/hosts/hosts.sh
. "$scripts/../../examples/hosts/hosts.sh"

# launch FILE PROGRAM [TEST...]
launch() {
  local file=$1 program
  program=$(realpath "$2")
  shift 2
  if [ "${1:-}" != --inside ]; then
    "$scripts/../throwaway" true 2>/dev/null || { echo 'skipped: this needs root and overlay mounts'; exit 77; }
    exec "$scripts/../throwaway" "$scripts/$(basename "$0")" "$program" --inside "$@"
  fi
  shift
  hosts_possible || exit 77
  trap hosts_stop EXIT
  hosts_start a.example.com b.example.com c.example.com
  # The sites are on a file system that the hosts cannot see.
  mkdir /run/sites
  mount -t tmpfs tmpfs /run/sites
  PROGRAM=$program HOSTS_DIRECTORY=$HOSTS_DIRECTORY SSH_CONFIG=$HOSTS_SSH_CONFIG TMPDIR=/run/sites \
    python3 -B "$scripts/rollout/$file" "$@"
}
