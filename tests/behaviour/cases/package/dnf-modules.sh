# The provider dnfmodule, against a stand-in that keeps the state of each module.
. "${LIB:?}/prelude.sh"
put /usr/bin/dnf 755 <<'END'
#!/bin/sh
[ "$1" != --version ] || { echo 4.14.0; exit; }
action=$2
for last; do :; done
name=${last%%[:/]*} stream=$(echo "$last" | sed -n 's,[^:]*:\([^/]*\).*,\1,p') profile=$(echo "$last" | sed -n 's,.*/,,p')
row() { echo "$name ${stream:-1} $1 Summary" >"/srv/t/$name"; }
case $action in
  list) printf 'Name Stream Profiles Summary\nother 9 [d] common [d] Summary\n'; cat /srv/t/*; echo 'Hint: [d]efault, [e]nabled' ;;
  install)
    [ "$name" != bare ] || { printf 'Error: Problems in request:\nmissing groups or modules: %s\n' "$last"; exit 1; }
    [ ! -e "/srv/t/$name" ] || exit 1
    row "[d][e] first [d], ${profile:-common} [i], last" ;;
  enable) row '[e] common' ;;
  disable) row '[x] common' ;;
  reset) rm -f "/srv/t/$name" ;;
esac
END
echo 'switched 1 [e] common [i] Summary' >switched
echo 'slimmed 1 [e] common [d] [i], minimal Summary' >slimmed
echo 'removed 1 [e] common [i] Summary' >removed
manifest <<'END'
Package { provider => dnfmodule }
package { 'plain': ensure => present }
package { 'bare': ensure => present }
package { 'enabled': ensure => '3', enable_only => true }
package { 'switched': ensure => '2' }
package { 'slimmed': ensure => '1', flavor => 'minimal' }
package { 'off': ensure => disabled }
package { 'removed': ensure => absent }
END
apply
apply
show ./*
