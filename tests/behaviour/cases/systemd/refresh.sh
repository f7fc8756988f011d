# A refresh restarts only what was already running, from the files that are on disk by then.
# host: systemd
. "${LIB:?}/prelude.sh"
. "$LIB/systemd.sh"
changed="file { '/srv/t/UNIT': content => 'new' }"
for kind in 'enabled started' enabled 'static started' 'sysv-enabled started' 'alias-of-enabled started' 'instance started'; do
  want "$kind" 'ensure => running' notified "$changed"
done
want 'enabled started' 'ensure => stopped' notified "$changed"
want 'disabled started' 'enable => true' notified "$changed"
want enabled 'enable => true' notified "$changed"
want 'enabled started' '' notified "$changed"
want 'enabled started' 'hasrestart => false' notified "$changed"
want 'enabled started' "restart => '/bin/echo own >>/run/starts/UNIT'" notified "$changed"
want 'enabled started' "restart => '/bin/false'" notified "$changed"
want missing 'ensure => running, enable => true' 'new unit' \
  "file { '$LOCAL/UNIT.service': content => file('/srv/t/unit') }"
want missing 'ensure => running' 'new init script' \
  "file { '/etc/init.d/UNIT': content => \"#!/bin/sh\\\\necho script >>/run/starts/UNIT\\\\n\", mode => '0755' }"
unit_text "Environment=FROM=new\n$INSTALL" >unit
compare

# departs: Puppet forgets a refresh that failed, so the service never gets its new settings. We try again.
# - enabled started, notified {restart => '/bin/false'}: Error | - | active enabled []
# + enabled started, notified {restart => '/bin/false'}: Error | Error | active enabled []
