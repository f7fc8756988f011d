#!/bin/sh
# A Sensitive value reaches its file or command, and no log, diff, error, report or state file.
# shellcheck source=tests/scripts/apply/common.sh
. "$(dirname "$0")/apply/common.sh"
enter_scratch
export FACTER_secret=tr0mb0ne
unspoken() { ! grep -r tr0mb0ne log var || fail 'the secret got out'; }

for flag in --preprocess_deferred --no-preprocess_deferred; do
  for name in changed rejected audited; do echo old >"$name"; done
  rm -f late epp by-exec
  cat >site.pp <<'END'
$pin = Sensitive($facts['secret'])
$plain = $pin.unwrap
file { "${t}/changed": content => $pin }
file { "${t}/audited": content => $pin, audit => content }
file { "${t}/rejected": content => $pin, validate_cmd => '/bin/cat %; false' }
file { "${t}/sourced": source => Sensitive("${t}/${plain}") }
file { "${t}/owned": ensure => file, group => $pin }
file { "${t}/late": content => Deferred('inline_epp', ['pin=<%= $p %>', { 'p' => $pin }]) }
file { "${t}/epp": content => inline_epp('pin=<%= $pin %>') }
notify { 'told': message => $pin }
Exec { path => '/usr/bin:/bin', logoutput => true }
exec { 'writes': command => Sensitive("echo ${plain} | tee ${t}/by-exec") }
exec { 'missing': command => Sensitive("${plain} now") }
exec { 'missing later': command => Sensitive("true; ${plain}") }
exec { 'slow guard': command => 'true', unless => Sensitive("sleep 5 # ${plain}"), timeout => 0.1 }
exec { 'environment': command => 'printenv PIN', environment => Sensitive("PIN=${plain}") }
END
  apply 6 --debug --show_diff --graph --write-catalog-summary "$flag"
  holds changed tr0mb0ne
  holds by-exec tr0mb0ne
  holds late pin=tr0mb0ne
  holds epp pin=tr0mb0ne
  holds rejected old
  unspoken
  rm -r var
done

mkdir var
# shellcheck disable=SC2016  # Puppet expands these.
for invalid in 'file { "/x": mode => Sensitive($secret) }' 'exec { "x": command => Sensitive($secret) }'; do
  echo "$invalid" >site.pp
  apply 1
  said redacted
  unspoken
done
