#!/bin/sh
# Managed by Puppet. Unpacks a release archive, so that its folder is whole or absent.
#
# usage: install-archive URL-OR-PATH FOLDER [SHA256]
set -eu

work=$2.unpacking
rm -rf "$work"
mkdir -p "$work/tree"
trap 'rm -rf "$work"' EXIT

case $1 in
  /*) archive=$1 ;;
  *)
    archive=$work/archive
    curl --fail --silent --show-error --location --retry 3 --output "$archive" --url "$1"
    ;;
esac

if [ -n "${3:-}" ]; then
  actual=$(sha256sum <"$archive" | cut -d ' ' -f 1)
  if [ "$actual" != "$(echo "$3" | tr A-F a-f)" ]; then
    echo "the archive's SHA-256 digest is $actual, not $3" >&2
    exit 1
  fi
fi

tar --extract --file "$archive" --directory "$work/tree" --strip-components 1 --no-same-owner
chmod -R u=rwX,go=rX "$work/tree"
sync
mv "$work/tree" "$2"
