#!/bin/sh
# modules/bigtop gives the same catalog in Puppet 8, from a Debian 13 system, as in bunraku.
# needs: throwaway puppet8
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"
system=$PUPPET8_ROOT
# shellcheck source=tests/scripts/bigtop/fixtures.sh
. "$tests/scripts/bigtop/fixtures.sh"
prepare_bigtop

mkdir -p "$system$T" "$system$project"
cp -a "$project/modules" "$project/tests" "$system$project"
mount --bind "$T" "$system$T"
puppet() { chroot "$system" puppet "$@"; }
puppet --version >log
grep -q '^8\.' log || fail 'this is not Puppet 8'
same_as_puppet --compat 8
