# What `latest` means to dnf.
# host: rpm
. "${LIB:?}/prelude.sh"
. "$LIB/packages.sh"
long='long-name-that-makes-the-table-of-updates-wider-than-any-terminal-is-likely-to-be'
make-rpms <<END
fresh 1.0-1 2.0-1
current,enablerepo,enablerepo-two-words,later-repository,obsoleted,replaced,obsoleted-not-virtual *1.0-1
outdated,with-yum,replaced-outdated,excluded *1.0-1 2.0-1
$long *1.0-1 2.0-1.el9_4.20240101gitabcdef0123456789
epoch *1:2.0-1 2:0.5-1
versioned-name *1.0-1 2.0-1
virtual-provider *1.0-1 2.0-1; Provides: virtual
obsoleted-by 2.0-1; Obsoletes: obsoleted < 2; Provides: obsoleted = 2.0
obsoleted-not-virtual-by 2.0-1; Obsoletes: obsoleted-not-virtual < 2; Provides: obsoleted-not-virtual = 2.0
replaced-by 3.0-1; Obsoletes: replaced < 3
replaced-outdated-by 3.0-1; Obsoletes: replaced-outdated < 3
END
echo 'enablerepo,enablerepo-two-words 2.0-1' | make-rpms extra --disabled
echo 'later-repository 2.0-1' | make-rpms later --disabled
manifest <<END
package {
  default: ensure => latest;
  ['fresh', 'current', 'outdated', 'epoch', 'virtual', 'obsoleted', 'replaced', 'replaced-outdated']: ;
  'long': name => '$long';
  'versioned-name': name => 'versioned-name-1.0';
  'obsoleted-not-virtual': allow_virtual => false;
  'with-yum': provider => yum;
  'enablerepo': install_options => [{ '--enablerepo' => 'extra' }];
  'enablerepo-two-words': install_options => ['--enablerepo', 'extra'];
  'excluded': install_options => ['--exclude=excluded-2*'];
}
-> exec { '/bin/sed -i s/enabled=0/enabled=1/ later.repo': cwd => '/etc/yum.repos.d', unless => '/bin/grep enabled=1 later.repo' }
-> package { 'later-repository': ensure => latest }
END
converge rpms

echo 'UpdateTool,after-update-tool *1.0-1 2.0-1' | make-rpms tools
manifest <<'END'
package { ['UpdateTool', 'after-update-tool']: ensure => latest }
END
tools() { rpms | grep -i 'update-*tool'; }
converge tools

# departs: Puppet still has changes to make in its second run.
# - exit 2 2
# + exit 2 0
# departs: Puppet looks for updates without an option whose value is a word of its own, and never upgrades.
# - enablerepo-two-words has 1.0-1
# + enablerepo-two-words run 1: ensure: ensure changed '1.0-1' to '0:2.0-1'
# + enablerepo-two-words has 2.0-1
# departs: Puppet reports an upgrade in every run that the options forbid.
# - excluded run 1: ensure: ensure changed '1.0-1' to '0:2.0-1'
# - excluded run 2: ensure: ensure changed '1.0-1' to '0:2.0-1'
# departs: Puppet sees the repository only in its next run.
# - later-repository run 2: ensure: ensure changed '1.0-1' to '0:2.0-1'
# + later-repository run 1: ensure: ensure changed '1.0-1' to '0:2.0-1'
# departs: Puppet never moves to the package that replaces this one and provides its name.
# - obsoleted has 1.0-1
# + obsoleted run 1: ensure: ensure changed '1.0-1' to 'obsoleted-by-2.0-1.noarch'
# + obsoleted-by has 2.0-1
# departs: Puppet lets a successor that lacks the name remove the package, and then creates it in every run.
# - replaced-outdated run 2: ensure: created
# - replaced-outdated-by has 3.0-1
# + replaced-outdated has 2.0-1
# departs: Puppet never upgrades the provider of a virtual name.
# - virtual-provider has 1.0-1
# + virtual run 1: ensure: ensure changed '1.0-1' to '0:2.0-1'
# + virtual-provider has 2.0-1
# departs: Puppet stops reading the updates at a name that starts with Update, and upgrades nothing.
# - exit 0 0
# - UpdateTool has 1.0-1
# - after-update-tool has 1.0-1
# + exit 2 0
# + UpdateTool run 1: ensure: ensure changed '1.0-1' to '0:2.0-1'
# + UpdateTool has 2.0-1
# + after-update-tool run 1: ensure: ensure changed '1.0-1' to '0:2.0-1'
# + after-update-tool has 2.0-1
