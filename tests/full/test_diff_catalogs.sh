#!/bin/bash
# Follows docs/migrating.md with Debian's Puppet: `diff --catalogs` finds no difference in examples/fleet, and then does.
# needs: throwaway puppet
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"
set -o pipefail

cp -r "$project/examples/fleet" control
cat >>control/manifests/site.pp <<'END'
file { '/etc/compiled':
  content => "${Timestamp()} ${settings::manifest}\n",
}
notify { 'rich':
  message => [Deferred('join', [[Sensitive('a')]]), Binary('AAE='), /x/, default, {1 => File['/etc/compiled']}],
}
END
mkdir -p /etc/puppet/code/environments catalogs
cp -r control /etc/puppet/code/environments/production

# The server's cache of facts, as agents would have filled it.
control/make-facts json 20
cache=$(puppet config print yamldir --section server)/facts
mkdir -p "$cache"
for node in web0001.example.com db0001.example.com; do
  printf -- '--- !ruby/object:Puppet::Node::Facts\nname: %s\nvalues: %s\n' "$node" "$(tr -d '\n' <"json/$node.json")" >"$cache/$node.yaml"
done

cp -r "$cache" facts
for file in facts/*.yaml; do
  node=$(basename "$file" .yaml)
  puppet catalog compile "$node" --facts_terminus yaml --clientyamldir "$(dirname "$cache")" --render-as rich_data_json >"catalogs/$node.json"
done
grep -q __ptype "catalogs/$node.json" || fail 'the catalog has no rich data'
# Plain JSON must do too.
puppet catalog compile "$node" --facts_terminus yaml --clientyamldir "$(dirname "$cache")" --render-as json >"catalogs/$node.json"

cd control
exits 0 "$program" diff --facts ../facts --catalogs ../catalogs
said 'No differences on 2 nodes.' '? File[/etc/compiled] content'

sed -i s/correct-horse/wrong-horse/ data/role/db.yaml
exits 2 "$program" diff --facts ../facts --catalogs ../catalogs
said '2 nodes: 1 changed, 1 unchanged.'
if grep -q horse ../log; then fail 'the report shows a secret'; fi
