#!/bin/bash
# Follows docs/migrating.md with Debian's Puppet: `diff --catalogs` finds no difference in examples/fleet, and then does.
set -euo pipefail
program=$(realpath "$1")
tests=$(cd "$(dirname "$0")/.." && pwd)
if [ "${2:-}" != --inside ]; then
  [ -x /usr/bin/puppet ] || { echo "skipped: this needs Debian's Puppet"; exit 77; }
  "$tests/throwaway" true 2>/dev/null || { echo 'skipped: this needs root and overlay mounts'; exit 77; }
  exec "$tests/throwaway" "$tests/full/diff-catalogs.sh" "$program" --inside
fi
[ "$(stat --file-system --format=%T /)" = overlayfs ] || { echo '--inside is only for the throwaway machine'; exit 1; }

cd "$(mktemp -d)"
cp -r "$tests/../examples/fleet" control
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
grep -q __ptype "catalogs/$node.json"
# Plain JSON must do too.
puppet catalog compile "$node" --facts_terminus yaml --clientyamldir "$(dirname "$cache")" --render-as json >"catalogs/$node.json"

cd control
"$program" diff --facts ../facts --catalogs ../catalogs | tee ../log
grep -qF 'No differences on 2 nodes.' ../log
grep -qF '? File[/etc/compiled] content' ../log

sed -i s/correct-horse/wrong-horse/ data/role/db.yaml
status=0
"$program" diff --facts ../facts --catalogs ../catalogs >../log || status=$?
cat ../log
[ "$status" = 2 ]
grep -qF '2 nodes: 1 changed, 1 unchanged.' ../log
if grep -q horse ../log; then exit 1; fi
