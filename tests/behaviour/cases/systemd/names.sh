# Each value of `enable`, on aliases, templates, instances and init scripts.
# host: systemd
. "${LIB:?}/prelude.sh"
. "$LIB/systemd.sh"
for kind in alias-installed alias-of-enabled alias-of-disabled alias-of-static alias-of-masked template \
  template-with-default template-in-use instance instance-enabled instance-runtime instance-beside-another \
  instance-of-static sysv-enabled sysv-disabled sysv-beside-unit; do
  for value in true false mask; do want $kind "enable => $value"; done
done
compare

# departs: Puppet takes every alias for enabled, so every run reports the change.
# - alias-of-enabled {enable => false}: enable true>false | enable true>false | inactive disabled as alias []
# + alias-of-enabled {enable => false}: enable true>false | - | inactive disabled as alias []
# departs: Puppet takes every alias for enabled, so the unit never starts at boot.
# - alias-of-disabled {enable => true}: - | - | inactive disabled as alias []
# + alias-of-disabled {enable => true}: enable false>true | - | inactive enabled as alias []
# departs: Puppet takes every alias for enabled, so every run reports the change.
# - alias-of-disabled {enable => false}: enable true>false | enable true>false | inactive disabled as alias []
# + alias-of-disabled {enable => false}: - | - | inactive disabled as alias []
# departs: Puppet takes every alias for enabled, so every run reports the change.
# - alias-of-static {enable => false}: enable true>false | enable true>false | inactive static as alias []
# + alias-of-static {enable => false}: - | - | inactive static as alias []
# departs: Puppet unmasks only the alias, so every run fails.
# - alias-of-masked {enable => true}: Error | Error | inactive masked as masked []
# + alias-of-masked {enable => true}: enable false>true | - | inactive enabled as alias []
# departs: Puppet's `disable` leaves the links in /run, so every run reports the change.
# - instance-runtime {enable => false}: enable true>false | enable true>false | inactive enabled-runtime []
# + instance-runtime {enable => false}: enable true>false | - | inactive disabled []
