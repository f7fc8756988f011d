# shellcheck shell=sh disable=SC2034  # The tests use these variables.
# Every shell test starts here, and goes on in the scratch directory $T. See ../README.md.
set -eu
program=$BUNRAKU
here=$(cd "$(dirname "$0")" && pwd)
tests=$(dirname "$RIG")
project=$(dirname "$tests")
sanitized=false
if [ -n "${BUNRAKU_SANITIZER_SOCKET:-}" ] || [ -e /dev/sanitizer ]; then sanitized=true; fi

T=$(realpath "$(mktemp -d)")
chmod 755 "$T"
cd "$T"
umask 022
export FACTER_t="$T"
settings="--confdir $T/conf --codedir $T/code --vardir $T/var --publicdir $T/var/public --detailed-exitcodes"

# fail MESSAGE: the test fails, but goes on to its other checks. A file counts these, since a subshell may call it.
fail() {
  echo "FAILED: $1" | tee -a "$T.failures" >&2
  [ ! -f "$T/log" ] || cat "$T/log" >&2
}
conclude() {
  last_status=$?
  [ $last_status -eq 0 ] || { echo "FAILED: a command between the checks exited with $last_status" >&2; exit 1; }
  [ ! -e "$T.failures" ] || { echo "Failed checks: $(grep -c ^FAILED "$T.failures")" >&2; exit 1; }
}
trap conclude EXIT

# exits STATUS COMMAND...: runs a command with its output in $T/log, and checks the exit status.
exits() {
  wanted_status=$1 actual_status=0
  shift
  timeout "$TEST_TIMEOUT" "$@" >"$T/log" 2>&1 || actual_status=$?
  [ "$actual_status" -eq "$wanted_status" ] || fail "the exit status is $actual_status, not $wanted_status: $*"
}

# apply STATUS [FLAG...]: applies site.pp, in which $t is the scratch directory.
apply() {
  wanted_status=$1
  shift
  # shellcheck disable=SC2086  # $settings is a list of words.
  exits "$wanted_status" "$program" apply $settings "$@" "$T/site.pp"
}

said() { for words; do grep -qF -- "$words" "$T/log" || fail "nothing says: $words"; done; }
holds() { [ "$(cat "$1")" = "$2" ] || fail "$1 holds '$(cat "$1")', not '$2'"; }
missing() { for path; do if [ -e "$path" ] || [ -L "$path" ]; then fail "$path exists"; fi; done; }
no_leftovers() { [ -z "$(find "$T" -name '.bunraku-*')" ] || fail 'a temporary file was left'; }

# wait_for CONDITION: polls until a line of shell succeeds.
wait_for() { timeout "$TEST_TIMEOUT" sh -c "until $1; do sleep 0.02; done" || fail "gave up waiting: $1"; }

# as_user COMMAND...: runs it as `nobody` under root, and otherwise as it is.
as_user() {
  if [ "$(id -u)" -eq 0 ]; then setpriv --reuid=nobody --regid=nogroup --clear-groups "$@"; else "$@"; fi
}

# Lets as_user reach the program and the project, which may be in root's home. For a test that needs throwaway-if-root.
open_project() {
  [ "$(id -u)" -eq 0 ] || return 0
  for directory in "$program" "$tests"; do
    while [ "$directory" != / ]; do directory=$(dirname "$directory") && chmod o+x "$directory"; done
  done
}
