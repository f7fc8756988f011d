# Starting and stopping each kind of unit, alone and together with `enable`.
# host: systemd
. "${LIB:?}/prelude.sh"
. "$LIB/systemd.sh"
for kind in disabled 'enabled started' masked masked-runtime static indirect generated alias-of-disabled instance template \
  sysv-disabled broken oneshot conditional missing; do
  want "$kind" 'ensure => running'
done
for kind in disabled 'enabled started' 'static started' 'generated started' transient 'alias-of-enabled started' \
  'instance started' 'sysv-enabled started' masked missing; do
  want "$kind" 'ensure => stopped'
done
for kind in disabled masked masked-twice static timer socket path target suffixed dotted sysv-disabled broken; do
  want $kind 'ensure => running, enable => true'
done
for kind in 'enabled started' 'enabled-runtime started' 'alias-installed started' 'timer started' missing; do
  want "$kind" 'ensure => stopped, enable => false'
done
want 'enabled started' 'ensure => stopped, enable => mask'
want 'indirect started' 'ensure => stopped, enable => mask'
want disabled 'ensure => running, enable => mask'
want enabled 'ensure => running, enable => false'
want disabled "ensure => running, start => '/bin/systemctl start UNIT'"
want disabled "ensure => running, status => '/bin/true'"
want 'disabled started' "ensure => stopped, stop => '/bin/false'"
want 'disabled started' 'ensure => running, hasstatus => false'
want disabled 'ensure => running, enable => true, noop => true'
want 'enabled started' 'ensure => stopped, enable => mask, noop => true'
compare

# departs: Puppet's `unmask` leaves the mask in /run, so every run fails.
# - masked-runtime {ensure => running}: Error | Error | inactive masked-runtime []
# + masked-runtime {ensure => running}: ensure stopped>running | - | active disabled [stock]
# departs: Puppet's `unmask` leaves the mask in /run, so every run fails.
# - masked-twice {ensure => running, enable => true}: Error | Error | inactive masked-runtime []
# + masked-twice {ensure => running, enable => true}: ensure stopped>running | - | active enabled [stock]
# departs: Puppet's `disable` leaves the links in /run, so every run reports the change.
# - enabled-runtime started {ensure => stopped, enable => false}: ensure running>stopped | enable true>false | inactive enabled-runtime []
# + enabled-runtime started {ensure => stopped, enable => false}: ensure running>stopped | - | inactive disabled []
