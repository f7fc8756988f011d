#include "rollout/node_scripts.h"

namespace bunraku::rollout {

// The dot keeps a last newline, which $(...) would drop.
constexpr std::string_view kScriptLoader =
    R"sh(read -r n && while [ $# -lt "$n" ]; do IFS= read -r a || exit; a=$(printf %b. "$a"); )sh"
    R"sh(set -- "$@" "${a%.}"; done && s=$1 && shift && eval "$s")sh";

constexpr std::string_view kScriptPrelude = R"sh(
say() { printf '\nbunraku-message %s\n' "$1"; }
fail() { say "{\"is\":\"failed\",\"see_errors\":true,\"message\":\"$1\"}"; exit 1; }
# The output goes to a file, so that losing the connection does not disturb the program.
run_limited() {
  limit=$1
  shift
  output=$(mktemp) || fail 'cannot make a temporary file'
  exec 3>"$output" 4<"$output"
  rm -f "$output"
  timeout -k 3 "$limit" "$@" </dev/null >&3 2>&1 3>&- 4<&-
  say "{\"is\":\"exited\",\"status\":$?}"
  cat <&4
}
PATH=$PATH:/usr/local/sbin:/usr/local/bin:/usr/sbin:/sbin:/opt/puppetlabs/bin
say '{"is":"connected"}'
)sh";

constexpr std::string_view kCommandScript = R"sh(
limit=$1
export BUNRAKU_NODE="$2"
shift 2
run_limited "$limit" "$@"
)sh";

constexpr std::string_view kAgentScript = R"sh(
limit=$1 program=$2
shift 2
[ -n "$program" ] || program=$(command -v bunraku || command -v puppet) ||
  fail 'it has neither bunraku nor puppet in its PATH; install one, or name it as the program'
run_limited "$limit" "$program" agent "$@"
)sh";

constexpr std::string_view kReceiveScript = R"sh(
program=$1 protocol=$2 system=$3 digest=$4
shift 4
speaks() { [ "$("$1" receive --protocol </dev/null)" = "$protocol" ]; }
if [ -n "$program" ]; then
  speaks "$program" || fail 'the program that was named is not a bunraku that can take this run'
  exec "$program" receive "$@"
fi
if speaks bunraku 2>/dev/null; then exec bunraku receive "$@"; fi

[ "$(uname -sm)" = "$system" ] || { uname -sm >&2; fail "install bunraku on it: ours is for $system, and it runs"; }
copies=${XDG_CACHE_HOME:-$HOME/.cache}/bunraku/programs
[ "$(id -u)" != 0 ] || copies=/var/cache/bunraku/programs
copy=$copies/$digest
if [ ! -d "$copy" ]; then
  mkdir -p "$copies" && partial=$(mktemp -d "$copies/partial.XXXXXX") || fail 'there is no place for a copy of bunraku'
  trap 'rm -rf "$partial"' EXIT
  trap 'exit 1' HUP PIPE TERM
  say '{"is":"wants_program"}'
  read -r size && head -c "$size" | (umask 022 && tar -x -m -o --no-same-permissions -f - -C "$partial") ||
    fail 'cannot unpack a copy of bunraku'
  (export LD_LIBRARY_PATH="$partial/lib/bunraku/system" && speaks "$partial/bin/bunraku") ||
    fail 'install bunraku on it, since a copy of ours does not run there'
  # A crash must not leave a copy that has its name but not its contents.
  sync -f "$partial"
  mv -T "$partial" "$copy" 2>/dev/null || rm -rf "$partial"
  find "$copies" -mindepth 1 -maxdepth 1 -mtime +30 -exec rm -rf {} +
fi
touch "$copy"
export LD_LIBRARY_PATH="$copy/lib/bunraku/system${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
exec "$copy/bin/bunraku" receive "$@"
)sh";

}  // namespace bunraku::rollout
