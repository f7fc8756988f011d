#!/bin/sh
# What a compile may not read is an error that names the file and the user. It never counts as absent.
# needs: throwaway-if-root
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"
open_project
user=$(as_user id -un)
put() { mkdir -p "$(dirname "$1")" && printf '%s\n' "$2" >"$1"; }

e=code/environments/production
m=$e/modules/m
put conf/puppet.conf '[main]'
put conf/hiera.yaml '{version: 5, hierarchy: [{name: global, path: global.yaml}]}'
put conf/data/global.yaml 'global: right'
put $e/environment.conf 'modulepath = modules:more/*'
put $e/hiera.yaml '{version: 5, hierarchy: [{name: a, path: nodes/n.yaml}, {name: b, glob: "parts/**/*.yaml"},
                                            {name: c, path: common.yaml}]}'
put $e/data/nodes/n.yaml 'node: right'
put $e/data/parts/deep/a.yaml 'part: right'
put $e/data/common.yaml '{node: wrong, part: wrong, global: wrong}'
put $e/more/set/other/manifests/init.pp 'class other {}'
put $e/manifests/more/extra.pp "notify { 'extra right': }"
put $m/metadata.json '{}'
put $m/hiera.yaml '{version: 5, hierarchy: [{name: a, path: common.yaml}]}'
put $m/data/common.yaml 'm::word: right'
put $m/manifests/init.pp "class m (\$word = 'wrong') { notify { \"parameter \${word}\": } }"
put $m/manifests/optional/part.pp 'class m::optional::part {}'
put $m/files/own/file 'right'
put $m/templates/own/t.epp 'right'
put $m/types/own/word.pp 'type M::Own::Word = String'
put $m/facts.d/plain.txt 'plain=right'
put $m/facts.d/program '#!/bin/sh
echo program=right'
chmod 755 $m/facts.d/program
put $m/lib/facter/custom.rb "Facter.add(:custom) { setcode { 'right' } }"
put $m/lib/m/helper.rb "M_WORD = 'right'"
put $m/lib/puppet/functions/m/word.rb "Puppet::Functions.create_function(:'m::word') do
  def word
    require 'm/helper'
    M_WORD
  rescue LoadError
    'wrong'
  end
end"
put $m/lib/puppet/type/thing.rb 'Puppet::Type.newtype(:thing) { newparam(:name) }'
put $m/lib/puppet/provider/thing/one.rb 'Puppet::Type.type(:thing).provide(:one) {}'
put $e/modules/fallback/files/file 'wrong'
put inventory/nodes/n.yml '{classes: [group.a]}'
put inventory/classes/group/a.yml 'parameters: {}'
cat >$e/manifests/site.pp <<'END'
include m
thing { 'a': }
$words = [
  lookup('node'), lookup('part'), lookup('global'), $facts['plain'], $facts['program'], $facts['custom'], m::word(),
  file('m/own/file', 'fallback/file'), epp('m/own/t.epp'), 'right' =~ M::Own::Word, defined('m::optional::part'),
  defined('other'), find_file("${facts['t']}/outside/file") =~ String,
]
notify { 'words': message => $words.map |$word| { String($word).strip }.join(' ') }
END
put outside/file ''
# The top of a file system has one of these, which only root may enter.
mkdir -m 0 $e/modules/lost+found $e/manifests/lost+found $e/data/parts/lost+found
mkdir -m 777 var

compile() {
  as_user env HOME="$T/var" "$program" compile n --confdir "$T/conf" --codedir "$T/code" --vardir "$T/var" \
    --inventory "$T/inventory" --node_terminus inventory >"$T/log" 2>&1
}
compile || fail 'the compile fails with everything readable'
said 'right right right right right right right right right true true true true' 'parameter right' 'extra right'

for path in conf conf/puppet.conf conf/hiera.yaml conf/data code/environments $e $e/environment.conf $e/hiera.yaml \
  $e/data/nodes $e/data/nodes/n.yaml $e/data/parts $e/data/parts/deep $e/manifests $e/manifests/more \
  $e/manifests/more/extra.pp $e/more $e/more/set/other $e/modules $m $m/metadata.json $m/hiera.yaml $m/data \
  $m/manifests/optional $m/files/own $m/files/own/file $m/templates/own $m/types/own $m/facts.d $m/facts.d/plain.txt \
  $m/lib $m/lib/facter $m/lib/facter/custom.rb $m/lib/m $m/lib/m/helper.rb $m/lib/puppet/functions/m \
  $m/lib/puppet/type $m/lib/puppet/type/thing.rb $m/lib/puppet/provider/thing $m/lib/puppet/provider/thing/one.rb \
  outside inventory inventory/nodes inventory/nodes/n.yml inventory/classes/group $m/facts.d/program; do
  mode=$(stat -c %a "$path")
  case $path in
    */program) chmod 111 "$path" ;;
    *) chmod 0 "$path" ;;
  esac
  if compile; then fail "the compile succeeds without $path"; fi
  said "$T/$path" "Permission denied (running as the user $user)"
  chmod "$mode" "$path"
done
