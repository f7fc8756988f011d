# Which changes to the files of a running unit reach the restart that they cause.
# host: systemd
. "${LIB:?}/prelude.sh"
. "$LIB/systemd.sh"
unit_text "Environment=FROM=new\n$INSTALL" >unit
printf '[Service]\nEnvironment=FROM=new\n' >drop-in
# write FILE SOURCE
write() { echo "file { '${1%/*}': ensure => directory } -> file { '$1': content => file('/srv/t/$2') }"; }
# had FILE: a drop-in of the next unit, there from the start.
had() { printf '[Service]\nEnvironment=FROM=old\n' | put "$(echo "$1" | sed "s/UNIT/u$((${wanted:-0} + 1))/")"; }
change() { want "$1 started" '' "$2" "$3"; }

had $LOCAL/UNIT.service.d/a.conf
change enabled 'changed drop-in' "$(write $LOCAL/UNIT.service.d/a.conf drop-in)"
had $LOCAL/UNIT.service.d/a.conf
change enabled 'second drop-in' "$(write $LOCAL/UNIT.service.d/b.conf drop-in)"
had $LOCAL/UNIT.service.d/a.conf
change enabled 'removed drop-in' "file { '$LOCAL/UNIT.service.d/a.conf': ensure => absent }"
change local 'changed unit' "file { '$LOCAL/UNIT.service': content => file('/srv/t/unit') }"
change enabled 'first drop-in' "$(write $LOCAL/UNIT.service.d/a.conf drop-in)"
change enabled 'first runtime drop-in' "$(write $RUNTIME/UNIT.service.d/a.conf drop-in)"
change enabled 'first vendor drop-in' "$(write $VENDOR/UNIT.service.d/a.conf drop-in)"
change instance 'first drop-in' "$(write $LOCAL/UNIT@one.service.d/a.conf drop-in)"
change instance "template's first drop-in" "$(write $LOCAL/UNIT@.service.d/a.conf drop-in)"
change dotted "prefix's first drop-in" "$(write $LOCAL/UNIT-.service.d/a.conf drop-in)"
change alias-of-enabled "alias's first drop-in" "$(write $LOCAL/UNIT-alias.service.d/a.conf drop-in)"
change alias-of-enabled "unit's first drop-in" "$(write $LOCAL/UNIT.service.d/a.conf drop-in)"
change enabled 'overriding unit' "file { '$LOCAL/UNIT.service': content => file('/srv/t/unit') }"
change instance 'overriding template' "file { '$LOCAL/UNIT@.service': content => file('/srv/t/unit') }"
change enabled "type's first drop-in" "$(write $LOCAL/service.d/a.conf drop-in)"
compare

# departs: systemd sees no need to reload for a file in a new place, so Puppet leaves the service on its old settings.
# - enabled started, first drop-in {}: refreshed | - | active enabled [stock]
# - enabled started, first runtime drop-in {}: refreshed | - | active enabled [stock]
# - enabled started, first vendor drop-in {}: refreshed | - | active enabled [stock]
# - instance started, first drop-in {}: refreshed | - | active disabled [stock]
# - instance started, template's first drop-in {}: refreshed | - | active disabled [stock]
# - dotted started, prefix's first drop-in {}: refreshed | - | active disabled [stock]
# - alias-of-enabled started, alias's first drop-in {}: refreshed | - | active enabled as alias [stock]
# - alias-of-enabled started, unit's first drop-in {}: refreshed | - | active enabled as alias [stock]
# - enabled started, overriding unit {}: refreshed | - | active enabled [stock]
# - instance started, overriding template {}: refreshed | - | active disabled [stock]
# - enabled started, type's first drop-in {}: refreshed | - | active enabled [stock]
# + enabled started, first drop-in {}: refreshed | - | active enabled [new]
# + enabled started, first runtime drop-in {}: refreshed | - | active enabled [new]
# + enabled started, first vendor drop-in {}: refreshed | - | active enabled [new]
# + instance started, first drop-in {}: refreshed | - | active disabled [new]
# + instance started, template's first drop-in {}: refreshed | - | active disabled [new]
# + dotted started, prefix's first drop-in {}: refreshed | - | active disabled [new]
# + alias-of-enabled started, alias's first drop-in {}: refreshed | - | active enabled as alias [new]
# + alias-of-enabled started, unit's first drop-in {}: refreshed | - | active enabled as alias [new]
# + enabled started, overriding unit {}: refreshed | - | active enabled [new]
# + instance started, overriding template {}: refreshed | - | active disabled [new]
# + enabled started, type's first drop-in {}: refreshed | - | active enabled [new]
