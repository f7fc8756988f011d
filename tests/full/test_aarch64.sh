#!/bin/sh
# The source compiles for 64-bit Arm, where char has no sign, and passes the conformance cases there, under qemu.
# CASES, if set, is a pattern that chooses among them. The build is kept, for the next time.
# needs: aarch64 debian12 vendored
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"
"$here/packages/build-for-arm" "$project/build-aarch64"
"$tests/conformance/conform" run ${CASES:+"$CASES"} --product "$project/build-aarch64/emulated"
