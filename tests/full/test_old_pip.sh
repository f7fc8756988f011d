#!/bin/sh
# `latest` with versions of pip from PyPI: before, in and after the releases whose resolver lists no versions.
# needs: root
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"

/usr/bin/python3 -m venv fetcher
cat >session.sh <<'END'
. "$LIB/prelude.sh"
. "$LIB/packages.sh"
. "$LIB/pip.sh"
ln -s "$BUNRAKU" venv/bin/puppet
wheels index outdated 1.0 2.0
pip install -q --no-index --find-links index outdated==1.0
echo "package { 'outdated': ensure => latest, provider => pip3, install_options => ['--no-index', '-f', '$PWD/index'] }" | manifest
pip --version
converge pips
END
for version in 20.0.2 20.3.4 21.0.1 21.3.1; do
  fetcher/bin/pip download --quiet --no-deps "pip==$version" || { echo 'skipped: PyPI cannot be reached'; exit 77; }
  exits 0 env LIB="$tests/behaviour/lib" PIP_WHEEL="$(echo "$T/pip-$version"-*.whl)" "$tests/throwaway" sh "$T/session.sh"
  said "pip $version " 'exit 2 0' 'outdated has 2.0'
done
