# shellcheck shell=sh disable=SC2154  # rig/prelude.sh sets the variables.
# What the tests of modules/bigtop's catalogs share.
fixtures=$project/tests/scripts/bigtop
facts=$project/tests/conformance/facts/debian.json

prepare_bigtop() {
  mkdir -p conf code/environments/production data/facts
  printf 'version: 5\nhierarchy: [{name: all, datadir: "%s", data_hash: yaml_data, path: data.yaml}]\n' "$fixtures" \
    >hiera.yaml
  printf '{"name": "foo.example.com", "values": %s}' "$(cat "$facts")" >data/facts/foo.example.com.json
}

# compile_with COMMAND...: adds the settings that every compile here has, and prints the catalog's lines.
compile_with() {
  "$@" --confdir "$T/conf" --codedir "$T/code" --vardir "$T/var" --modulepath "$project/modules" \
    >"$T/catalog" 2>"$T/log" || fail 'the compile failed'
  "$fixtures/catalog-lines" <"$T/catalog"
}

our_catalog() { compile_with "$program" compile foo.example.com --facts "$facts" "$@"; }

# same_as_puppet [FLAG...]: the flags are for bunraku.
same_as_puppet() {
  our_catalog --manifest "$fixtures/cluster.pp" --hiera_config "$T/hiera.yaml" "$@" >ours
  compile_with puppet catalog compile foo.example.com --render-as json --facts_terminus json --log_level warning \
    --client_datadir "$T/data" --server_datadir "$T/data" --manifest "$fixtures/cluster.pp" \
    --hiera_config "$T/hiera.yaml" >theirs
  ! grep -v serverip log | grep -q . || fail 'Puppet warns'
  diff theirs ours >log || fail "the catalog differs from Puppet's"
}
