# The provider dnfmodule, with modules of two streams and two profiles.
# host: rpm
. "${LIB:?}/prelude.sh"
. "$LIB/packages.sh"
modules fresh stream flavored kept switched slimmed removed enabled disabled disabled-installed bare bare-stream
dnf -y module install kept switched slimmed removed disabled-installed >&2
manifest <<'END'
package {
  default: provider => dnfmodule;
  ['fresh', 'kept', 'bare', 'unknown']: ensure => present;
  ['stream', 'switched', 'bare-stream']: ensure => '2';
  ['flavored', 'slimmed']: ensure => '1', flavor => 'minimal';
  'enabled': ensure => '2', enable_only => true;
  ['disabled', 'disabled-installed']: ensure => disabled;
  'removed': ensure => absent;
}
END
converge rpms_and_modules

# departs from 7: Puppet 7 fails to enable a stream that has no default profile.
# - bare-stream run 1: Error
# - bare-stream run 2: Error
# + bare-stream run 1: ensure: created
# + bare-stream is stream=2 profiles= state=enabled
