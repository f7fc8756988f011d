#!/bin/sh
# With the real dnf and zypper, what has no counterpart in Puppet's behaviour cases.
# needs: rpm
[ -n "${MANAGER:-}" ] || {
  MANAGER=dnf "$RIG/../rpm-host" "$0" && MANAGER=zypper exec "$RIG/../suse-host" "$0"
  exit
}
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"

make-rpms <<'END'
one,two,child 1-1
old *1-1
successor 2-1; Obsoletes: old < 2; Provides: old
a,b *1-1; Provides: shared
raised *1.0-1 1.5-1 2.0-1
kept *1.0-1 1.5-1
lowered 1:1.5-1 1:1.5-2 *1:2.0-1
END
installed() { rpm -q "$@" >/dev/null || fail "$MANAGER has not installed all of: $*"; }

# Packages that need no change do not part a batch.
echo "package { 'one': ; 'a': ensure => latest; 'gone': ensure => absent; 'shared': ; 'two': }" >site.pp
apply 2 --batch_packages
installed one two
[ "$MANAGER" = zypper ] || grep -q 'Command: dnf -y install one two' /var/log/dnf.log || fail 'dnf ran twice'

# What takes a package's place during the run is not removed under its name.
echo "package { 'successor': } -> package { 'old': ensure => absent } package { 'shared': ensure => absent }" >site.pp
apply 6
said 'shared is provided by several packages (a, b)'
installed successor a b

# A wildcard is met by any version that matches, or else by the highest on offer.
echo "package { 'raised': ensure => '1.5*'; 'kept': ensure => '1.*'; 'lowered': ensure => '1.5-*' }" >site.pp
apply 2
apply 0
echo "package { 'raised': ensure => '3.*' }" >site.pp
apply 4
said 'no version of raised'
installed raised-1.5-1 kept-1.0-1 lowered-1.5-2

mkdir -p modules/m/lib/puppet/provider/package
echo "Puppet::Type.type(:package).provide(:own, parent: :$MANAGER) { has_feature :versionable }" \
  >modules/m/lib/puppet/provider/package/own.rb
echo "package { 'child': provider => own, ensure => '1-1' }" >site.pp
apply 2 --modulepath modules
apply 0 --modulepath modules
installed child

[ "$MANAGER" = dnf ] || exit 0
# The repository has no groups at all.
echo "package { '@tools': ensure => absent }" >site.pp
apply 0

# Removing a group spares what the catalog wants, by any name, and what that needs.
{
  echo '<comps><group><id>tools</id><name>Tools</name><description/><packagelist>'
  printf '<packagereq type="mandatory">%s</packagereq>' member wanted provider needed
  echo '</packagelist></group></comps>'
} >comps.xml
make-rpms tools --groups comps.xml <<'END'
member 1-1; Requires: library
wanted 1-1; Requires: needed
provider 1-1; Provides: virtual
library,needed 1-1
END
dnf -y install @tools >log
echo "package { 'wanted': ; 'virtual': ; '@tools': ensure => absent; 'library': ensure => '1-1' }" >site.pp
apply 2
! grep created log || fail 'a wanted package went with the group'
installed wanted provider library needed
! rpm -q member >log || fail 'the group is still there'
apply 0

printf '[lost]\nbaseurl=file:///srv/rpm/lost\n' >/etc/yum.repos.d/lost.repo
echo "package { 'one': ensure => latest }" >site.pp
apply 4
said 'Could not check for updates'
