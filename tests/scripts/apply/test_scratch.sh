#!/bin/sh
# The engine in a scratch directory, which needs no root: order, refresh, failure, and where we differ from Puppet.
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"

mkdir -p from/sub out/stale
echo deep >from/sub/deep
cat >site.pp <<'END'
exec { 'reload': command => "echo reloaded >>${t}/reloads", provider => shell, refreshonly => true }
file { "${t}/out/app.conf": content => "port=80\n", mode => '0640', notify => Exec['reload'] }
file { "${t}/out": source => "${t}/from", recurse => true, purge => true, force => true }
file { "${t}/link": target => 'out/app.conf' }
END
apply 0 --noop
said '0 changed, 5 would change'
missing out/app.conf reloads link
apply 2 --graph
said "Triggered 'refresh' from 1 event" '7 resources: 6 changed, 0 failed, 0 skipped'
holds link port=80
holds out/sub/deep deep
[ "$(stat -c %a out/app.conf)" = 640 ] || fail 'the mode is wrong'
missing out/stale
grep -qF "\"File[$T/out/app.conf]\" -> \"Exec[reload]\"" var/state/graphs/relationships.dot || fail 'no edge is drawn'
apply 0 --logdest "$T/run.log" --logdest console
holds reloads reloaded
grep -q '(notice): Applied catalog' run.log || fail 'the log file is empty'
grep -q '^status: unchanged' var/state/last_run_report.yaml || fail 'the report is wrong'

# What `reports = log` repeats keeps its file, line and tags.
echo "notify { 'repeated': tag => 'marked' }" >site.pp
apply 2 --reports log --logdest "$T/run.jsonl"
grep "defined 'message'" run.jsonl | sed -E 's/"(source|time)":"[^"]*"//g' | uniq -c >counted
grep -q '^ *2 .*"marked".*site.pp","line":1}' counted || fail "the two lines differ: $(cat counted)"

# A mistake anywhere in a manifest changes nothing.
for mistake in "file { 'relative': }" "notify { 'n': schedule => 'none' }" "file { \"\${t}/b\": backup => 'none' }" \
  "file { \"\${t}//first/\": }" "exec { 'unqualified': }" "notify { 'n': require => Notify['n'] }"; do
  # shellcheck disable=SC2016  # Puppet expands this one.
  printf '%s\n' 'file { "${t}/first": ensure => file }' "$mistake" >site.pp
  apply 1
  said site.pp
  missing first
done

# Only a whole digest names a file in a bucket.
cat >site.pp <<'END'
file { "${t}/one": content => '{TAG}hello' }
file { "${t}/multi": content => "header\n{TAG}hello\n" }
file { "${t}/short": content => '{md5}abc' }
END
apply 2
holds one '{TAG}hello'
holds multi "$(printf 'header\n{TAG}hello')"
holds short '{md5}abc'

# A title never reaches a shell, even by way of validate_cmd.
mkdir "odd; touch injected #"
cat >site.pp <<'END'
file { "${t}/odd; touch injected #/f": content => "ok\n", validate_cmd => '/bin/cat % | /bin/grep -q ok' }
END
apply 2
missing injected

# A purge waits for its Deferred source, and one that fails removes nothing.
cat >site.pp <<'END'
file { "${t}/out": ensure => directory, recurse => true, purge => true, source => Deferred('fail', ['no source']) }
file { "${t}/after": content => Deferred('upcase', ['late']) }
END
apply 6 --no-preprocess_deferred
holds out/sub/deep deep
holds after LATE

# Text that is not UTF-8 can be a file's content, but not a message.
printf 'caf\351' >latin1
cat >site.pp <<'END'
file { "${t}/copy": content => file("${t}/latin1") }
notify { 'garbled': message => file("${t}/latin1") }
END
apply 6
said 'Parameter message failed on Notify[garbled]'
cmp latin1 copy || fail 'the bytes changed'

# What a killed run left stays private.
install -m 400 /dev/null out/.bunraku-left
echo "file { '$T/out': recurse => true, mode => '0666' }" >site.pp
apply 2
[ "$(stat -c %a out/.bunraku-left)" = 400 ] || fail 'a leftover was opened up'
rm -f out/.bunraku-left

# A damaged state file is set aside.
echo '{ [' >var/state/state.yaml
echo >site.pp
apply 0
[ -f var/state/state.yaml.bad ] || fail 'the state file was not set aside'
no_leftovers
