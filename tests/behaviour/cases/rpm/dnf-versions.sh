# dnf installs and removes, and holds packages at a version or in a range.
# host: rpm
. "${LIB:?}/prelude.sh"
. "$LIB/packages.sh"
make-rpms <<'END'
fresh,pinned,pinned-release,unknown-version,range-fresh,range-empty,range-at-most,not-virtual 1.0-1 1.5-1 1.5-2 2.0-1 10.0-1
kept,removed,raised,lowered,same-version,other-release,above,at-least,at-most,below,above-release 1.0-1 *1.5-1 1.5-2 2.0-1
epoch-unnamed,epoch-lowered,epoch-range-unnamed,epoch-range-below,epoch-range-lowered 1:1.0-1 *1:2.0-1 2:0.5-1
epoch-raised,epoch-range-raised,epoch-raised-unnamed 1:1.0-1 *1:2.0-1 2:0.5-1
epoch-zero *1.0-1
tilde *1.0~rc1-1 1.0-1
dotted3.11 1.0-1.x86_64
needed,purged *1-1
needed-by *1-1; Requires: needed
purged-user *1-1; Requires: purged
dependent-library 1-1
dependent 1-1; Requires: dependent-library
conflicting 1-1; Conflicts: kept
END
make-rpms extra --disabled <<'END'
enablerepo,enablerepo-range,disabled-repository 1.0-1 2.0-1
END
make-rpms files --disabled <<'END'
source,source-version 1.0-1 2.0-1
END
manifest <<'END'
package {
  'fresh': ;
  'kept': ;
  'unknown': ;
  'dotted3.11': ;
  'dependent': ;
  'conflicting': ;
  'not-virtual': allow_virtual => false;
  'removed': ensure => absent;
  'never-there': ensure => absent;
  'needed': ensure => absent;
  'purged': ensure => purged;
  'pinned': ensure => '1.5';
  'pinned-release': ensure => '1.5-1';
  'unknown-version': ensure => '3.0';
  'raised': ensure => '2.0-1';
  'lowered': ensure => '1.0-1';
  'same-version': ensure => '1.5';
  'other-release': ensure => '1.5-2';
  'above': ensure => '>1.5';
  'at-least': ensure => '>=1.5';
  'at-most': ensure => '<=1.5';
  'below': ensure => '<1.5';
  'above-release': ensure => '>1.5-1 <2';
  'range-fresh': ensure => '>1.0 <10';
  'range-at-most': ensure => '<=2.0';
  'range-empty': ensure => '>11';
  'tilde': ensure => '>=1.0';
  'epoch-unnamed': ensure => '2.0-1';
  'epoch-lowered': ensure => '1:1.0-1';
  'epoch-raised': ensure => '2:0.5-1';
  'epoch-raised-unnamed': ensure => '0.5-1';
  'epoch-zero': ensure => '0:1.0-1';
  'epoch-range-unnamed': ensure => '>=3.0';
  'epoch-range-below': ensure => '<3.0';
  'epoch-range-lowered': ensure => '<1:2.0';
  'epoch-range-raised': ensure => '>=2:0.1';
  'enablerepo': install_options => [{ '--enablerepo' => 'extra' }];
  'enablerepo-range': ensure => '<2', install_options => ['--enablerepo=extra'];
  'disabled-repository': ;
  'source': source => '/srv/rpm/files/source-1.0-1.noarch.rpm';
  'source-version': ensure => '2.0-1', source => '/srv/rpm/files/source-version-2.0-1.noarch.rpm';
}
END
converge rpms

# departs: Puppet drops the epoch, takes the upgrade for a downgrade, and fails.
# - epoch-raised-unnamed run 1: Error
# - epoch-raised-unnamed run 2: Error
# - epoch-raised-unnamed has 1:2.0-1
# + epoch-raised-unnamed run 1: ensure: ensure changed '1:2.0-1' to '0.5-1'
# + epoch-raised-unnamed has 2:0.5-1
# departs: Puppet drops the epoch, takes the upgrade for a downgrade, and fails.
# - epoch-range-raised run 1: Error
# - epoch-range-raised run 2: Error
# - epoch-range-raised has 1:2.0-1
# + epoch-range-raised run 1: ensure: ensure changed '1:2.0-1' to '>=2:0.1'
# + epoch-range-raised has 2:0.5-1
# departs: Puppet takes the epoch 0 to differ from none, and fails in every run.
# - epoch-zero run 1: Error
# - epoch-zero run 2: Error
