# shellcheck shell=sh
# What the apply-*.sh scripts share. They get the program's path as $1, and work in the scratch directory $T.
set -eu
program=$(realpath "$1")
scripts=$(cd "$(dirname "$0")" && pwd)

# needs_root "$@": goes on as root in a throwaway machine, or skips the test.
needs_root() {
  [ "${2:-}" != --inside ] || return 0
  "$scripts/../throwaway" true 2>/dev/null || { echo 'skipped: this needs root and overlay mounts'; exit 77; }
  exec "$scripts/../throwaway" "$scripts/$(basename "$0")" "$program" --inside
}

enter_scratch() {
  T=$(realpath "$(mktemp -d)")
  trap 'rm -rf "$T"' EXIT
  chmod 755 "$T"
  cd "$T"
  umask 022
  export FACTER_t="$T"
  settings="--confdir $T/conf --codedir $T/code --vardir $T/var --publicdir $T/var/public --detailed-exitcodes"
}

fail() { echo "FAILED: $1" | cat - "$T/log" >&2; exit 1; }

# apply STATUS [FLAG...]: applies site.pp, in which $t is the scratch directory, and checks the exit status.
apply() {
  want=$1 status=0
  shift
  # shellcheck disable=SC2086  # $settings is a list of words.
  timeout 120 "$program" apply $settings "$@" "$T/site.pp" >"$T/log" 2>&1 || status=$?
  [ "$status" -eq "$want" ] || fail "the exit status is $status, not $want"
}

said() { for words; do grep -qF -- "$words" "$T/log" || fail "nothing says: $words"; done; }
holds() { [ "$(cat "$1")" = "$2" ] || fail "$1 holds '$(cat "$1")', not '$2'"; }
missing() { for path; do if [ -e "$path" ] || [ -L "$path" ]; then fail "$path exists"; fi; done; }
no_leftovers() { [ -z "$(find "$T" -name '.bunraku-*')" ] || fail 'a temporary file was left'; }

# Makes the files that apply/editors.pp edits, with comments that it must keep. `linked` has a second name.
prepare_editors() {
  mkdir -p edited loaded
  seq 100 | awk '{ printf "# %0120d\n", $1 }' >comments
  for name in line linked ini host augeas; do cp comments "edited/$name"; done
  ln edited/linked edited/linked-too
  crontab comments
}
