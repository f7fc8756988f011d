#!/bin/bash
# Runs the shell blocks of docs/migrating.md as they stand, on a Puppet 8 site that classifies by a certificate extension.
# needs: throwaway puppet puppet8
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"
set -o pipefail

"$tests/behaviour/lib/install-puppet8" "$PUPPET8_ROOT"
unset BUNRAKU_INSTALLED_PUPPET
# The paths that the page names.
rm -rf /etc/puppet /var/lib/puppet /var/cache/puppet
mkdir -p /opt/puppetlabs/puppet/bin /usr/share/bunraku /etc/puppet/code/environments
ln -s /usr/bin/ruby /opt/puppetlabs/puppet/bin/ruby
ln -s "$project/examples" /usr/share/bunraku/examples
ln -s "$program" /usr/local/bin/bunraku
cached=/opt/puppetlabs/server/data/puppetserver/yaml/facts
code=/etc/puppet/code/environments/production

mkdir -p $cached $code/{manifests,data}
printf '[main]\ncertname = foo.example.com\nserver = foo.example.com\nkeylength = 2048\n' >/etc/puppet/puppet.conf
printf '[server]\nnode_terminus = exec\nexternal_nodes = /usr/local/bin/enc\n' >>/etc/puppet/puppet.conf
printf '#!/bin/sh\necho "classes: [classified]"\n' >/usr/local/bin/enc
chmod 755 /usr/local/bin/enc
cat >$code/hiera.yaml <<'END'
version: 5
hierarchy: [{name: role, path: "%{trusted.extensions.pp_role}.yaml"}]
END
echo 'password: correct-horse' >$code/data/db.yaml
echo 'password: other-horse' >$code/data/web.yaml
cat >$code/manifests/site.pp <<'END'
unless $trusted['authenticated'] == 'remote' { fail('not authenticated') }
@notify { 'virtual': }
class classified { notify { 'by the classifier': } }
file { "/etc/role-${trusted['extensions']['pp_role']}": content => Sensitive(lookup('password')) }
file { '/etc/compiled': content => "${Timestamp()} ${settings::manifest} ${settings::strict}\n" }
notify { 'rich':
  message => [Deferred('join', [[Sensitive('a')]]), Binary('AAE='), /x/, default, {1 => File['/etc/compiled']}],
}
END

"$program" ca setup >/dev/null
# enrol ROLE: a signed certificate, and the facts that the server would have kept.
enrol() {
  local node=$1.example.com
  mkdir "$1"
  printf '[main]\ncertname = %s\nserver = foo.example.com\nssldir = %s\nvardir = %s\nkeylength = 2048\n' \
    "$node" "$T/$1/ssl" "$T/$1/var" >"$1/puppet.conf"
  echo "extension_requests: {pp_role: $1}" >"$1/csr_attributes.yaml"
  "$program" ssl bootstrap --confdir "$T/$1" >/dev/null
  printf -- '--- !ruby/object:Puppet::Node::Facts\nname: %s\nvalues: {clientcert: %s}\n' "$node" "$node" >"$cached/$node.yaml"
}
"$program" server --autosign true --vardir "$T/first" >first.log 2>&1 &
first=$!
wait_for "grep -q Listening first.log"
enrol web
enrol db
kill $first
wait $first

# block N: the page's Nth shell block.
block() { awk -v wanted="$1" '/^```sh/ { inside = (++count == wanted); next } /^```/ { inside = 0 } inside' "$project/docs/migrating.md"; }
step() { exits "$1" bash -ec "$(block 1; block "$2")"; }
[ -z "$(block 7)" ] || fail 'the page has a block that this test does not run'

step 0 2
said 'Puppet 8.10.0 is installed, and bunraku would take profile 8.' 'Nothing would differ.'
step 0 3
grep -q role-db catalogs/db.example.com.json || fail "Puppet did not see the certificate's extension"
grep -q 'by the classifier' catalogs/db.example.com.json || fail 'Puppet did not read [server]'
grep -q __ptype catalogs/db.example.com.json || fail 'the catalog has no rich data'
step 0 4
said 'No differences on 2 nodes.' '? File[/etc/compiled] content'
# The server's own cache has no $trusted, which then comes from the CA.
exits 0 "$program" diff -C $code --facts $cached --catalogs catalogs

sed -i s/correct-horse/wrong-horse/ $code/data/db.yaml
step 2 4
said '2 nodes: 1 changed, 1 unchanged.'
if grep -q horse log; then fail 'the report shows a secret'; fi

eval "$(block 5)" >trial.log 2>&1
trial=$!
wait_for "grep -q Listening trial.log"
grep -qi 'profile 8' trial.log || fail 'the server did not take profile 8'
exits 0 bash -c "$(block 6) --confdir $T/db"
said 'File[/etc/role-db]/ensure'
kill $trial
wait $trial
