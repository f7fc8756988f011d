#!/bin/sh
# Each package is installed, upgraded and removed by the real dnf or dpkg, while its services run under the real systemd.
# needs: systemd portable debian12
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"
dist=$project/build/dist
try=$here/packages/upgrade

env -C "${program%/bin/*}" cpack -G DEB -B "$T/native" >log
env -C "$project/build-portable" cpack -G RPM -B "$T/later" -D CPACK_RPM_PACKAGE_RELEASE=2 >log
native=$(echo "$T"/native/bunraku_*.deb)
portable=$(echo "$dist"/*-portable.deb)

exits 0 "$tests/rpm-host" --systemd "$try" "$dist"/*-portable.rpm "$T"/later/*.rpm
exits 0 "$tests/systemd-host" "$try" "$portable" "$portable" "$native"
exits 0 "$tests/systemd-host" "$try" "$native" "$native" "$portable"
