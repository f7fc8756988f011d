#!/bin/sh
# modules/bigtop gives the same catalog in Puppet 8, from a Debian 13 system, as in bunraku.
# shellcheck source=tests/scripts/apply/common.sh
. "$(dirname "$0")/../scripts/apply/common.sh"
if [ "$(id -u)" != 0 ] || ! command -v debootstrap >/dev/null; then
  echo 'skipped: this needs root and debootstrap'
  exit 77
fi
system=$("$scripts/../debian-system" trixie puppet-agent,hostname)
needs_root "$@"
enter_scratch
# shellcheck source=tests/scripts/bigtop/common.sh
. "$scripts/../scripts/bigtop/common.sh"
prepare_bigtop

mkdir -p "$system$T" "$system$project"
cp -a "$project/modules" "$project/tests" "$system$project"
mount --bind "$T" "$system$T"
trap - EXIT # The throwaway machine takes the scratch directory with it.
puppet() { chroot "$system" puppet "$@"; }
puppet --version >log
grep -q '^8\.' log || fail 'this is not Puppet 8'
same_as_puppet --compat 8
