#!/bin/sh
# A Sensitive value reaches its file or command, and no log, diff, error, report or state file.
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"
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

# Secrets that are quoted where nothing is marked: by another resource, in another form, or by a module.
mkdir -p code/modules/probe/lib/puppet/type
cat >code/modules/probe/lib/puppet/type/probe.rb <<'END'
Puppet::Type.newtype(:probe) do
  newparam(:name)
  newparam(:token) { sensitive true }
  newproperty(:settings) do
    munge { |hash| hash.transform_values { |value| value.respond_to?(:unwrap) ? value.unwrap : value } }
    def retrieve = {}
    def sync = Puppet.notice("setting #{should.to_json} with #{resource[:token]}")
  end
  newproperty(:password) do
    def retrieve = "#{ENV.fetch('FACTER_secret')}-before".reverse
    def sync = raise("cannot replace #{retrieve}")
  end
end
END
cat >site.pp <<'END'
Exec { path => '/usr/bin:/bin', logoutput => true }
exec { 'within': command => 'printenv PASS', environment => Sensitive(['USER=admin', "PASS=admin-${secret}-1"]) }
exec { 'before its owner': command => 'echo "$FACTER_secret-2"; printf %s "$FACTER_secret-2" | base64; false' }
file { "${t}/owner": content => Sensitive("first line\n${secret}-2\n") }
file { "${t}/rotated": content => "kept\npw=${secret}-2\n" }
file { "${t}/fetched": content => Deferred('unwrap', [Deferred('new', [Sensitive, "${secret}-3"])]) }
-> exec { 'fetched': command => "cat ${t}/fetched" }
probe { 'nested': settings => { 'pw' => Sensitive("${secret}\"4") }, token => "${secret}-5" }
probe { 'old value': password => Sensitive('new') }
END
printf 'kept\npw=tr0mb0ne-old\n' >rotated
apply 6 --debug --show_diff --graph
said '+pw=[redacted]' 'cannot replace [redacted]' 'setting {"pw":"[redacted]"} with [redacted]'
unspoken
! grep -r -e dHIwbWIwbmU -e en0bm0rt log var || fail 'a form of the secret got out'
[ -z "$(find var -type f -perm /o=r -size +0)" ] || fail 'a record of the run is open to all'
rm -r var

mkdir var
# shellcheck disable=SC2016  # Puppet expands these.
for invalid in 'file { "/x": mode => Sensitive($secret) }' 'exec { "x": command => Sensitive($secret) }'; do
  echo "$invalid" >site.pp
  apply 1
  said redacted
  unspoken
done
