#!/bin/sh
# The packages install and run on a minimal system of this Debian release, which never held the build tools.
# needs: debootstrap
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"
# shellcheck source=/dev/null
system=$("$tests/debian-system" "$(. /etc/os-release && echo "$VERSION_CODENAME")")
env -C "${program%/bin/*}" cpack -B "$T/dist"
# ASan calls dlopen from its own library, so the program's RUNPATH does not lead to the tarball's Oniguruma.
if $sanitized; then set -- libasan8 libubsan1 libonig5; else set --; fi

for format in deb tarball; do
  root=$T/$format
  cp -a "$system" "$root"
  cp /etc/hosts /etc/resolv.conf "$root/etc"
  cp "$T"/dist/bunraku* "$tests/full/packages/try" "$root/tmp"
  # It keeps this machine's network, for apt.
  unshare --mount --uts --ipc --pid --fork --kill-child --mount-proc="$root/proc" chroot "$root" \
    env -u TMPDIR /tmp/try "$format" "$@" || fail "the $format does not work"
done
