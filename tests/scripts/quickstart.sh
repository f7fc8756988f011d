#!/bin/sh
# The example of `./dev demo` converges. Under root it runs as `nobody`, to show that it needs no privileges.
set -eu
project=$(cd "$(dirname "$0")/../.." && pwd)
if [ "$(id -u)" -ne 0 ]; then exec "$project/examples/quickstart/demo" "$1"; fi

"$project/tests/throwaway" true 2>/dev/null || { echo 'skipped: under root, this needs overlay mounts'; exit 77; }
# shellcheck disable=SC2016  # The inner shell expands these.
exec "$project/tests/throwaway" sh -ec '
  directory=$1
  while [ "$directory" != / ]; do chmod o+x "$directory"; directory=$(dirname "$directory"); done
  exec setpriv --reuid=nobody --regid=nogroup --clear-groups --reset-env "$1/examples/quickstart/demo" "$2"
' sh "$project" "$1"
