#!/bin/sh
# The conformance cases, on the program of the portable tarball.
# needs: portable
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"
tar -xzf "$project"/build/dist/*-portable.tar.gz --strip-components=1
"$tests/conformance/conform" run --product "$T/bin/bunraku"
