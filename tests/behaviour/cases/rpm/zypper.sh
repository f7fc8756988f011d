# zypper, which is the default on SUSE.
# host: suse
. "${LIB:?}/prelude.sh"
. "$LIB/packages.sh"
make-rpms <<'END'
fresh,pinned,unknown-version,range-fresh,range-empty,not-virtual,latest-fresh 1.0-1 1.5-1 1.5-2 2.0-1 10.0-1
kept,removed,raised,lowered,same-version,above,below,above-release,latest 1.0-1 *1.5-1 1.5-2 2.0-1
latest-current,later-repository,needed *1.0-1
needed-by *1.0-1; Requires: needed
epoch-raised,epoch-raised-unnamed,epoch-range,latest-epoch 1:1.0-1 *1:2.0-1 2:0.5-1
virtual-fresh-provider 1-1; Provides: virtual-fresh
virtual-refused-provider 1-1; Provides: virtual-refused
virtual-removed-provider *1-1; Provides: virtual-removed
virtual-latest-provider *1-1 2-1; Provides: virtual-latest
twice-removed-a,twice-removed-b *1-1; Provides: twice-removed
arch-pinned 1-1.x86_64 2-1.x86_64 1-1.i686 2-1.i686
kernel-older,kernel-latest 5-9 *5-70 *5-284 5-427; Provides: multiversion(kernel)
options-extra 1-1
options 1-1; Recommends: options-extra
END
echo 'later-repository 2.0-1' | make-rpms later --disabled
manifest <<'END'
package {
  ['fresh', 'kept', 'unknown', 'virtual-fresh']: ;
  ['not-virtual', 'virtual-refused']: allow_virtual => false;
  ['removed', 'never-there', 'needed', 'virtual-removed', 'twice-removed']: ensure => absent;
  ['latest', 'latest-fresh', 'latest-current', 'latest-epoch', 'virtual-latest', 'kernel-latest']: ensure => latest;
  'options': install_options => ['--no-recommends', '--no-gpg-checks'];
  'pinned': ensure => '1.5';
  'unknown-version': ensure => '3.0';
  'raised': ensure => '2.0-1';
  'lowered': ensure => '1.0-1';
  'same-version': ensure => '1.5';
  'above': ensure => '>1.5';
  'below': ensure => '<1.5';
  'above-release': ensure => '>1.5-1 <2';
  'range-fresh': ensure => '>1.0 <10';
  'range-empty': ensure => '>11';
  'epoch-raised': ensure => '2:0.5-1';
  'epoch-raised-unnamed': ensure => '0.5-1';
  'epoch-range': ensure => '>=2:0.1';
  'arch-pinned': name => 'arch-pinned.i686', ensure => '1-1';
  'kernel-older': ensure => '5-9';
}
exec { '/usr/bin/zypper modifyrepo --enable later': unless => '/bin/grep enabled=1 /etc/zypp/repos.d/later.repo' }
-> package { 'later-repository': ensure => latest }
END
converge rpms

# departs: Puppet still has changes to make in its second run.
# - exit 6 6
# + exit 6 4
# departs: Puppet reports a downgrade in every run, which zypper declines to make.
# - below run 2: ensure: ensure changed '1.5-1' to '<1.5'
# - below has 1.5-1
# + below has 1.0-1
# departs: Puppet fails on a version whose epoch is not given.
# - epoch-raised-unnamed run 1: Error
# - epoch-raised-unnamed run 2: Error
# - epoch-raised-unnamed has 1:2.0-1
# + epoch-raised-unnamed run 1: ensure: ensure changed '1:2.0-1' to '0.5-1'
# + epoch-raised-unnamed has 2:0.5-1
# departs: Puppet reports a downgrade in every run, which zypper declines to make.
# - kernel-older run 2: ensure: ensure changed '5-284; 5-70' to '5-9'
# = kernel-older has 5-284
# = kernel-older has 5-70
# + kernel-older has 5-9
# departs: Puppet sees the repository only in its next run.
# - later-repository run 2: ensure: ensure changed '1.0-1' to '2.0-1'
# + later-repository run 1: ensure: ensure changed '1.0-1' to '2.0-1'
# departs: Puppet reports a downgrade in every run, which zypper declines to make.
# - lowered run 2: ensure: ensure changed '1.5-1' to '1.0-1'
# - lowered has 1.5-1
# + lowered has 1.0-1
# departs: Puppet never upgrades the provider of a virtual name.
# - virtual-latest-provider has 1-1
# + virtual-latest run 1: ensure: ensure changed '1-1' to '2-1'
# + virtual-latest-provider has 2-1
