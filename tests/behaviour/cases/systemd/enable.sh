# Each value of `enable`, on each state that a unit file can be in.
# host: systemd
. "${LIB:?}/prelude.sh"
. "$LIB/systemd.sh"
for kind in disabled enabled enabled-runtime enabled-twice masked masked-runtime masked-twice masked-enabled local linked \
  static indirect generated transient missing; do
  for value in true false mask; do want $kind "enable => $value"; done
done
compare

# departs: Puppet's `disable` leaves the links in /run, so every run reports the change.
# - enabled-runtime {enable => false}: enable true>false | enable true>false | inactive enabled-runtime []
# + enabled-runtime {enable => false}: enable true>false | - | inactive disabled []
# departs: Puppet's `disable` leaves the links in /run, so every run reports the change.
# - enabled-twice {enable => false}: enable true>false | enable true>false | inactive enabled-runtime []
# + enabled-twice {enable => false}: enable true>false | - | inactive disabled []
# departs: Puppet's `unmask` leaves the mask in /run, so every run fails.
# - masked-runtime {enable => true}: Error | Error | inactive masked-runtime []
# + masked-runtime {enable => true}: enable false>true | - | inactive enabled []
# departs: Puppet's `unmask` leaves the mask in /run, so every run fails.
# - masked-twice {enable => true}: Error | Error | inactive masked-runtime []
# + masked-twice {enable => true}: enable false>true | - | inactive enabled []
# departs: A generated unit cannot be disabled. Puppet reports that it has done so in every run.
# - generated {enable => false}: enable true>false | enable true>false | inactive generated []
# + generated {enable => false}: - | - | inactive generated []
# departs: A transient unit hides its mask while it lasts, so Puppet masks it in every run.
# - transient {enable => mask}: enable false>mask | enable false>mask | active transient []
# + transient {enable => mask}: enable false>mask | - | active transient []
