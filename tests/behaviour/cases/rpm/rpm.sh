# The provider rpm, which installs files.
# host: rpm
. "${LIB:?}/prelude.sh"
. "$LIB/packages.sh"
make-rpms <<'END'
fresh,no-source 1.0-1
kept,raised,lowered,latest,removed 1.0-1 *1.5-1 2.0-1
duplicated *1.0-1 *2.0-1
lacking,nodeps 1.0-1; Requires: nothing
forced *1.0-1
forced-user *1.0-1; Requires: forced
END
manifest <<'END'
{
  'fresh'      => { version => '1.0' },
  'kept'       => { version => '2.0' },
  'lacking'    => { version => '1.0' },
  'nodeps'     => { version => '1.0', install_options => ['--nodeps'] },
  'raised'     => { version => '2.0', ensure => '2.0-1' },
  'lowered'    => { version => '1.0', ensure => '1.0' },
  'latest'     => { version => '2.0', ensure => latest },
  'duplicated' => { version => '2.0', ensure => '2.0-1' },
}.each |$name, $given| {
  package { $name: provider => rpm, source => "/srv/rpm/base/${name}-${given['version']}-1.noarch.rpm", * => $given - version }
}
package {
  default: provider => rpm;
  'no-source': ;
  'removed': ensure => absent;
  'forced': ensure => absent, uninstall_options => ['--nodeps'];
}
END
converge rpms

# departs: Puppet fails in every run though the version is installed.
# - duplicated run 1: Error
# - duplicated run 2: Error
