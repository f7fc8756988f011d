#!/bin/sh
# The behaviour cases of dnf, with dnf 5 from Debian's unstable release in the place of dnf 4. Puppet cannot install with
# dnf 5, so the answers are those that it gave with dnf 4.
# needs: rpm debootstrap
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"

DNF5_SYSTEM=$("$tests/debian-system" sid dnf5)
export DNF5_SYSTEM
exits 0 "$tests/rpm-host" dnf --version
said 'dnf5 version 5'
"$tests/behaviour/behave" run '^rpm/dnf-' --product "$program" || fail "a case differs"

# dnf 5 can choose a module's stream, but installs no profile.
cat >modules.sh <<'END'
. "$LIB/prelude.sh"
. "$LIB/packages.sh"
ln -sf "$BUNRAKU" /usr/local/bin/puppet
modules switched disabled removed profile
dnf -y module enable switched:1 removed:1
manifest <<'EOF'
package {
  default: provider => dnfmodule;
  'switched': ensure => '2', enable_only => true;
  'disabled': ensure => disabled;
  'removed': ensure => absent;
  'profile': ensure => '2';
}
EOF
converge rpms
END
exits 0 env LIB="$tests/behaviour/lib" "$tests/rpm-host" sh "$T/modules.sh"
said "switched run 1: ensure: ensure changed '1' to '2'" 'disabled run 1: ensure' 'removed run 1: ensure: removed' \
  "dnf 5 cannot install a module's profile"
[ "$(grep ' run 2: ' log)" = 'profile run 2: Error' ] || fail 'the second run changed something'
