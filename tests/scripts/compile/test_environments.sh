#!/bin/sh
# One environment's Ruby never runs in another's catalog, and every command compiles a node by the same rules.
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"

for name in production staging; do
  lib=code/environments/$name/modules/m/lib
  mkdir -p "$lib/facter" "$lib/puppet/functions"
  echo "HELPER = '$name'" >"$lib/helper.rb"
  echo "require 'helper'; Facter.add(:who) { setcode { \"web.#{HELPER}\" } }" >"$lib/facter/who.rb"
  echo "require 'helper'; Puppet::Functions.create_function(:helper) { def helper = HELPER }" \
    >"$lib/puppet/functions/helper.rb"
done
cat >site.pp <<'END'
notice("${environment}, helper ${helper()}, fact ${facts['who']}, classified ${seen}")
END

mkdir -p inventory/nodes inventory/classes
for node in web.example web.production; do
  # shellcheck disable=SC2016  # The inventory reads the fact.
  printf 'environment: staging\nparameters: {seen: "${facts:who}"}\n' >"inventory/nodes/$node.yml"
done
apply 0 --certname web.example --node_terminus inventory --inventory "$T/inventory"
said 'staging, helper staging, fact web.staging, classified web.staging'

# The name comes from the environment that the node starts in.
apply 0 --node_name_fact who --node_terminus inventory --inventory "$T/inventory"
said 'staging, helper staging, fact web.staging, classified web.staging' 'Compiled catalog for web.production'

cat >enc <<'END'
#!/bin/sh
echo "{environment: staging, parameters: {seen: $1}}"
END
chmod +x enc
apply 0 --node_name_fact who --node_terminus exec --external_nodes "$T/enc"
said 'staging, helper staging, fact web.staging, classified web.production'
apply 1 --node_name_fact absent --node_terminus exec --external_nodes "$T/enc"
said "node_name_fact names the fact 'absent', which has no value"

# An empty environmentpath does not make this the run of a catalog from elsewhere, which has no modules' facts.
apply 0 --environmentpath '' --modulepath "$T/code/environments/staging/modules"
said 'helper staging, fact web.staging'

bunraku() { exits 0 "$program" "$@" --confdir conf --codedir code --vardir var; }

# A provider may require another module's file, whatever the command is called.
mkdir -p modules/m/lib/puppet/type modules/m/lib/puppet/provider/gadget modules/base/lib/puppet/provider facts
echo 'Puppet::Type.newtype(:gadget) { newparam(:name) }' >modules/m/lib/puppet/type/gadget.rb
echo 'class Puppet::Provider::Common < Puppet::Provider; end' >modules/base/lib/puppet/provider/common.rb
echo "require 'puppet/provider/common'; Puppet::Type.type(:gadget).provide(:plain, parent: Puppet::Provider::Common)" \
  >modules/m/lib/puppet/provider/gadget/plain.rb
echo '{"kernel": "Linux"}' >facts/db.example.json
bunraku compile db.example --facts facts --modulepath modules -e 'gadget { g: }'
bunraku catalog compile db.example --facts facts --modulepath modules -e 'gadget { g: }'

# Saved facts get `clientcert` from the store as they do from a directory, and as they do in a preview.
# shellcheck disable=SC2016  # Puppet code.
code='notice("clientcert is ${facts[clientcert]}.")'
bunraku compile db.example --facts facts -e "$code"
said 'clientcert is db.example.'
bunraku facts import facts
bunraku compile db.example -e "$code"
said 'clientcert is db.example.'
bunraku compile db.example --facts facts/db.example.json -e "$code"
said 'clientcert is .'

# No report replaces another of the same minute.
for _ in 1 2 3 4 5 6; do bunraku apply --certname many.example --publicdir "$T/var/public" -e ''; done
[ "$(find var/reports/many.example -name '*.yaml' | wc -l)" -eq 6 ] || fail 'there are not six reports'
