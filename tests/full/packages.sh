#!/bin/sh
# The packages install and run on a minimal system of this Debian release, which never held the build tools.
set -eu
tests=$(cd "$(dirname "$0")/.." && pwd)
if [ "$(id -u)" != 0 ] || ! command -v debootstrap >/dev/null; then
  echo 'skipped: this needs root and debootstrap'
  exit 77
fi
# shellcheck source=/dev/null
system=$("$tests/debian-system" "$(. /etc/os-release && echo "$VERSION_CODENAME")")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
env -C "$(dirname "$1")" cpack -B "$scratch/dist"

for format in deb tarball; do
  root=$scratch/$format
  cp -a "$system" "$root"
  cp /etc/hosts /etc/resolv.conf "$root/etc"
  cp "$scratch"/dist/bunraku* "$tests/full/packages/try" "$root/tmp"
  # It keeps this machine's network, for apt.
  unshare --mount --uts --ipc --pid --fork --kill-child --mount-proc="$root/proc" chroot "$root" /tmp/try "$format"
done
