# Names that stand for several packages under dnf: virtual ones, architectures, kernels and groups.
# host: rpm
. "${LIB:?}/prelude.sh"
. "$LIB/packages.sh"
group() {
  echo "<group><id>$1</id><name>The $1</name><description/><uservisible>${2:-true}</uservisible><packagelist>"
  echo "<packagereq type='mandatory'>$1-member</packagereq></packagelist></group>"
}
{
  echo '<?xml version="1.0"?><comps>'
  for id in group group-by-name group-latest group-removed environment-part; do group $id; done
  group group-hidden false
  echo '<environment><id>environment</id><name>All of it</name><description/>'
  echo '<grouplist><groupid>environment-part</groupid></grouplist></environment></comps>'
} >comps.xml
make-rpms --groups comps.xml <<'END'
virtual-fresh-provider 1-1; Provides: virtual-fresh
virtual-refused-provider 1-1; Provides: virtual-refused
virtual-kept-provider *1-1; Provides: perl(Virtual::Kept)
virtual-removed-provider *1-1; Provides: virtual-removed
virtual-spared-provider *1-1; Provides: virtual-spared
twice-kept-a,twice-kept-b *1-1; Provides: twice-kept
twice-removed-a,twice-removed-b *1-1; Provides: twice-removed
twice-purged-a,twice-purged-b *1-1; Provides: twice-purged
arch-added *1-1.x86_64 1-1.i686
arch-pinned 1-1.x86_64 2-1.x86_64 1-1.i686 2-1.i686
arch-one-removed,arch-both-removed,arch-both-raised,arch-both-latest *1-1.x86_64 2-1.x86_64 *1-1.i686 2-1.i686
arch-other-raised 2-1.x86_64 *1-1.i686 2-1.i686
arch-both-lowered 1-1.x86_64 *2-1.x86_64 1-1.i686 *2-1.i686
arch-uneven,arch-one-latest 1-1.x86_64 *2-1.x86_64 *1-1.i686 2-1.i686
kernel-kept,kernel-newer,kernel-older,kernel-latest,kernel-range,kernel-unmarked 5-9 *5-70 *5-284 5-427; Provides: installonlypkg(kernel)
kernel-one-removed,kernel-all-removed,kernel-unmarked-removed *5-70 *5-284; Provides: installonlypkg(kernel)
group-member,group-by-name-member,group-hidden-member,group-removed-member 1-1
group-latest-member,environment-part-member 1-1 2-1
END
dnf -y install @group-removed @group-latest @environment --exclude '*-member-2-1*' >&2
manifest <<'END'
package {
  'virtual-fresh': ;
  'virtual-refused': allow_virtual => false;
  'virtual-kept': name => 'perl(Virtual::Kept)';
  'virtual-removed': ensure => absent;
  'virtual-spared': ensure => absent, allow_virtual => false;
  'twice-kept': ;
  'twice-removed': ensure => absent;
  'twice-purged': ensure => purged;
  'arch-added': name => 'arch-added.i686';
  'arch-pinned': name => 'arch-pinned.i686', ensure => '1-1';
  'arch-one-removed': name => 'arch-one-removed.i686', ensure => absent;
  'arch-both-removed': ensure => absent;
  'arch-both-raised': ensure => '2-1';
  'arch-other-raised': ensure => '2-1';
  'arch-both-lowered': ensure => '1-1';
  'arch-both-latest': ensure => latest;
  'arch-uneven': ensure => '2-1';
  'arch-one-latest': name => 'arch-one-latest.i686', ensure => latest;
  'kernel-kept': ensure => '5-70', install_only => true;
  'kernel-newer': ensure => '5-427', install_only => true;
  'kernel-older': ensure => '5-9', install_only => true;
  'kernel-range': ensure => '>5-300', install_only => true;
  'kernel-latest': ensure => latest;
  'kernel-unmarked': ensure => '5-70';
  'kernel-one-removed': name => 'kernel-one-removed-5-70', ensure => absent;
  'kernel-all-removed': ensure => absent, install_only => true;
  'kernel-unmarked-removed': ensure => absent;
  'group': name => '@group';
  'group-by-name': name => '@The group-by-name';
  'group-hidden': name => '@group-hidden';
  'group-latest': name => '@group-latest', ensure => latest;
  'group-removed': name => '@group-removed', ensure => absent;
  'group-unknown': name => '@group-unknown';
  'environment': name => '@environment', ensure => latest;
}
END
converge rpms

# departs: Puppet still has changes to make in its second run.
# - exit 6 6
# + exit 6 4
# departs: Puppet downgrades one architecture in each run, and fails in the first.
# - arch-both-lowered run 1: Error
# - arch-both-lowered run 2: ensure: ensure changed '1-1; 2-1' to '1-1'
# + arch-both-lowered run 1: ensure: ensure changed '2-1' to '1-1'
# departs: Puppet fails to remove a package that has two architectures.
# - arch-both-removed run 1: Error
# - arch-both-removed run 2: Error
# - arch-both-removed has 1-1.i686
# - arch-both-removed has 1-1.x86_64
# + arch-both-removed run 1: ensure: removed
# departs: Puppet fails where only one of two architectures has the version.
# - arch-uneven run 1: Error
# - arch-uneven run 2: Error
# - arch-uneven has 1-1.i686
# + arch-uneven run 1: ensure: ensure changed '1-1; 2-1' to '2-1'
# + arch-uneven has 2-1.i686
# departs: Puppet creates a group in every run.
# - environment run 1: ensure: created
# - environment run 2: ensure: created
# + environment run 1: ensure: ensure changed 'installed' to 'latest'
# departs: Puppet creates a group in every run.
# - group run 2: ensure: created
# departs: Puppet creates a group in every run.
# - group-by-name run 2: ensure: created
# departs: Puppet creates a group in every run.
# - group-hidden run 2: ensure: created
# departs: Puppet creates a group in every run.
# - group-latest run 1: ensure: created
# - group-latest run 2: ensure: created
# + group-latest run 1: ensure: ensure changed 'installed' to 'latest'
# departs: Puppet never removes a group.
# - group-removed-member has 1-1
# + group-removed run 1: ensure: removed
# departs: Puppet fails to add a kernel that is older than the others.
# - kernel-older run 1: Error
# - kernel-older run 2: Error
# + kernel-older run 1: ensure: ensure changed '5-284; 5-70' to '5-9'
# departs: Puppet fails to add a kernel that is older than the others.
# + kernel-older has 5-9
# = kernel-one-removed run 1: ensure: removed
# departs: Without install_only, Puppet fails in every run though the version is installed.
# - kernel-unmarked run 1: Error
# - kernel-unmarked run 2: Error
# departs: Puppet fails on a name that two packages provide.
# - twice-kept run 1: Error
# - twice-kept run 2: Error
