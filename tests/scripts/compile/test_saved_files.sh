#!/bin/bash
# Every file that users write, saved in the ways that editors on Windows and macOS save it, gives the same result or a
# message that names the cause. So does one with a character in it that no editor shows.
# A file that is misread may leave a default in force, and some defaults name other hosts, so this has no network.
# needs: throwaway
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"
export LC_ALL=C.UTF-8 HOME=$T
production=code/environments/production

# saved_as WAY: standard input, saved in that way. Windows' "ANSI" is CP1252, and its "Unicode" UTF-16.
saved_as() {
  case $1 in
    plain) cat ;;
    bom) printf '\357\273\277' && cat ;;
    crlf) sed 's/$/\r/' ;;
    notepad) saved_as crlf | head -c -2 | saved_as bom ;;
    unended) head -c -1 ;;
    cr) tr '\n' '\r' ;;
    ansi) iconv -f UTF-8 -t CP1252 ;;
    unicode) saved_as crlf | saved_as bom | iconv -f UTF-8 -t UTF-16LE ;;
    unicode-be) saved_as bom | iconv -f UTF-8 -t UTF-16BE ;;
  esac
}

# What a message must say if a file that is saved in that way is not read as it was meant.
declare -A causes=([cr]='carriage return|CR alone' [ansi]='UTF-8' [unicode]='UTF-16' [unicode-be]='UTF-16')

# Text that was pasted from a web page: sed's programs, and the code of the character that each puts in.
# shellcheck disable=SC2016  # To sed, $ is the last line.
declare -A pastes=(['$s/ /\xC2\xA0/']=00A0 ['$s/^/\xC2\xA0/']=00A0 ['$s/$/\xE2\x80\x8B/']=200B ['2s/^/\xEF\xBB\xBF/']=FEFF)

# pasted FILE RESULT COMMAND...: a refusal must name the character. One that falls in a value is just a part of it.
pasted() {
  local file=$1 result=$2 paste
  shift 2
  for paste in "${!pastes[@]}"; do
    sed "$paste" sample >"$file"
    if "$@" >log 2>&1 </dev/null && ! grep -aq '^Error' log; then continue; fi
    if grep -aqF -e "$result" -e "(U+${pastes[$paste]})" log; then continue; fi
    fail "$file, after $paste, is refused without a word of the character"
  done
}

# sample FILE RESULT COMMAND...: saves standard input as FILE in each way, and checks that COMMAND prints RESULT.
sample() {
  local file=$1 result=$2 way
  shift 2
  mkdir -p "$(dirname "$file")"
  cat >sample
  pasted "$file" "$result" "$@"
  for way in bom crlf notepad unended cr ansi unicode unicode-be plain; do
    saved_as "$way" <sample >"$file"
    "$@" >log 2>&1 </dev/null || true
    if grep -aqF -- "$result" log; then continue; fi
    if [ -n "${causes[$way]:-}" ] && grep -aqE "${causes[$way]}" log; then continue; fi
    fail "$file, saved as $way, gives neither '$result' nor the cause"
  done
}

bunraku() {
  timeout 120 "$program" "$@" --confdir "$T/conf" --codedir "$T/code" --vardir "$T/var" --publicdir "$T/var/public" \
    --logdir "$T/var/log" --rundir "$T/var/run" --ssldir "$T/ssl" --vendormoduledir=
}
compile() { bunraku compile web1 --facts web1.json "$@"; }
lookup() { bunraku lookup --node web1 --facts web1.json --render-as s "$@"; }
from() { "${@:2}" <"$1"; }
echo '{"role": "web"}' >web1.json

# Code.

manifest() {
  cat <<'END'
# A comment.
$place = @(TEXT)
  café
  |- TEXT
notify { "in the ${place}!": }
END
}
sample $production/manifests/site.pp '"title":"in the café!"' compile < <(manifest)
sample piped.pp 'in the café!' from piped.pp bunraku apply --noop < <(manifest)
sample $production/modules/shop/templates/sign.epp 'Open: café.' compile -e 'notify { epp("shop/sign.epp"): }' <<'END'
<%- | $place = 'café' | -%>
<%- # A comment.
    $state = 'Open' -%>
<%= $state %>: <%= $place %>.
END
sample piped.epp 'Open: café.' from piped.epp bunraku epp render <<<"Open: <%= 'café' %>."
sample $production/modules/shop/templates/sign.erb 'Open: café.' compile -e 'notify { template("shop/sign.erb"): }' <<'END'
<%- place = 'café' -%>
Open: <%= place %>.
END
sample $production/modules/shop/metadata.json 'rené-shop (v1.2.3)' bunraku module list <<'END'
{
  "name": "rené-shop", "version": "1.2.3", "author": "René",
  "license": "MIT", "source": "", "dependencies": []
}
END
rm $production/modules/shop/metadata.json

# Data.

mkdir $production/data
echo 'first: from the last path' >$production/data/café.yaml
sample $production/hiera.yaml 'from the last path' lookup first <<'END'
# A comment.
version: 5
hierarchy:
  - {name: JSON, data_hash: json_data, path: common.json}
  - {name: HOCON, data_hash: hocon_data, path: common.conf}
  - {name: CSV, data_hash: extlookup_data, path: common.csv}
  - name: YAML
    paths:
      - common.yaml
      - café.yaml
END
sample $production/data/common.yaml '["one\ntwo\n", "café"]' lookup yaml <<'END'
# A comment.
other: 1
yaml:
  - |
    one
    two
  - café
END
sample $production/data/common.json '["one", "café"]' lookup json <<'END'
{
  "json": ["one", "café"]
}
END
sample $production/data/common.conf '["one", "café"]' lookup hocon <<'END'
# A comment.
hocon: [one]
hocon += "café"
END
sample $production/data/common.csv '["one", "café"]' lookup csv <<'END'
other,1
csv,one,café
END
printf 'other,1,\ncsv,one,two\n' >$production/data/common.csv
lookup csv >log 2>&1
said 'ends in an empty cell' 'common.csv, line: 1'

printf 'site:\n\302\240 owner: hunter2\n' >$production/data/common.yaml
lookup site.owner >log 2>&1 || true
said 'is not what it looks like' 'line 2 has a no-break space (U+00A0) at column 1'
if grep -q hunter2 log; then fail 'the warning shows data'; fi
printf 'role: web\342\200\213\n' >$production/data/common.yaml
if compile -e 'include lookup("role")' >log 2>&1; then fail 'a class of that name was found'; fi
said 'quotes has a zero-width space (U+200B)'
printf '{"key\342\200\213": 1}\n' >$production/data/common.json
lookup key >log 2>&1 || true
said 'common.json, line: 1' 'a zero-width space (U+200B) at column 6'
rm $production/data/common.json
# Prose has no-break spaces for good reason.
printf 'motd: Bonjour le monde\302\240! Ici\nlist: [\n' >$production/data/common.yaml
if lookup motd >log 2>&1 || grep -q U+ log; then fail 'the wrong cause is named'; fi
rm $production/data/common.yaml

# Facts.

# shellcheck disable=SC2016  # This is Puppet's code.
show_site='notify { "${facts[site]}!": }'
sample facts.json '"title":"Orléans!"' bunraku compile web1 --facts facts.json -e "$show_site" <<'END'
{
  "site": "Orléans"
}
END
sample facts.yaml '"title":"Orléans!"' bunraku compile web1 --facts facts.yaml -e "$show_site" <<'END'
--- !ruby/object:Puppet::Node::Facts
name: web1
values:
  site: Orléans
END
external() { "$program" facter --no-custom-facts --external-dir "$1" --json rack site | tr -d ' \n'; }
sample text.d/site.txt '{"rack":"7","site":"Orléans"}' external text.d <<<$'rack=7\nsite=Orléans'
sample yaml.d/site.yaml '{"rack":7,"site":"Orléans"}' external yaml.d <<<$'rack: 7\nsite: Orléans'
sample json.d/site.json '{"rack":7,"site":"Orléans"}' external json.d <<<$'{"rack": 7,\n"site": "Orléans"}'

# Settings.

sample conf/puppet.conf '"tags":"café"' bunraku config print tags --section agent --render-as json <<'END'
# A comment.
[main]
tags = other
[agent]
tags = café
END
rm conf/puppet.conf
mkdir -p $production/café/menu/manifests
echo 'class menu {}' >$production/café/menu/manifests/init.pp
sample $production/environment.conf '"title":"Menu"' compile -e 'include menu' <<'END'
# A comment.
modulepath = modules:café
END
mkdir café
echo 'from the mount' >café/file
sample conf/fileserver.conf 'from the mount' bunraku apply --noop --show_diff -e \
  "file { '$T/web1.json': source => 'puppet:///extra/file' }" <<END
# A comment.
[extra]
path $T/café
END
# The last line contradicts an earlier one, which shows that both were read, and asks no server.
sample conf/puppetdb.conf 'http://127.0.0.1:1 is in both' bunraku query 'nodes {}' <<'END'
# René's comment.
[main]
server_urls = http://127.0.0.1:1
submit_only_server_urls = http://127.0.0.1:1
END
rm conf/puppetdb.conf

# The inventory, queries and plans.

mkdir -p inventory/nodes
echo 'classes: [web]' >inventory/nodes/web1.yml
classify() { bunraku classify web1 --inventory inventory; }
sample inventory/classes/web.yml 'site: Orléans' classify <<'END'
# A comment.
parameters:
  town: Orléans
  site: ${town}
END
sample inventory/nodes/web1.yml 'site: Orléans' classify <<<$'# René\nclasses:\n  - web'
mv inventory/classes inventory/rôles
sample inventory/reclass-config.yml 'site: Orléans' classify <<<$'# A comment.\nclasses_uri: rôles'
bunraku facts import facts.yaml >log 2>&1 || fail 'the facts were not stored'
sample query.pql '"certname":"web1"' from query.pql bunraku query - <<'END'
inventory[certname] {
  facts.site = "Orléans"
}
END
sample plan.yaml 'Stage 1 of 1, café: 1 node' bunraku rollout plan.yaml --plan --transport local <<'END'
# A comment.
stages:
  - nodes: web1
    name: café
END

# Control repositories.

commit() { git -C "$1" init -q -b production && git -C "$1" add -A && git -C "$1" commit -qm change; }
git config --global user.name René
git config --global user.email rene@example.com
mkdir -p control/manifests fleet
cp web1.json fleet
touch control/manifests/site.pp
commit control
cp -r $production/café/menu menu
commit menu
echo "notify { 'café': }" >control/manifests/site.pp
sample control/.bunraku-diff-ignore 'No differences' bunraku diff -C control --facts fleet <<'END'
# A comment.
Notify[café]
END
echo 'include menu' >control/manifests/site.pp
sample control/Puppetfile 'all is well' bunraku check -C control --facts fleet <<END
# René's comment.
mod 'menu',
  git: '$T/menu'
END
sample r10k.yaml "$T/café" "$program" r10k deploy display --config r10k.yaml <<END
# A comment.
cachedir: $T/var/r10k
sources:
  main:
    remote: $T/control
    basedir: $T/café
END

# Certificates and the server.

echo 'keylength = 2048' >conf/puppet.conf
request() {
  rm -rf ssl/certificate_requests
  bunraku ssl generate_request --certname "$1" &&
    openssl req -in "ssl/certificate_requests/$1.pem" -noout -text
}
sample conf/csr_attributes.yaml ':café' request web1 <<'END'
# A comment.
custom_attributes:
  challengePassword: café
END
rm conf/csr_attributes.yaml
request web1.example.com >log 2>&1 || fail 'no request was made'
cp ssl/certificate_requests/web1.example.com.pem request.pem

# serving COMMAND...: runs it beside a server that has just read its files, whose address is in $server.
serving() {
  : >server.log
  "$program" server --confdir conf --codedir code --vardir var --logdir var/log --rundir var/run --ssldir server-ssl \
    --cadir ca --certname localhost --bindaddress 127.0.0.1 --serverport 0 >>server.log 2>&1 &
  local process=$! server
  wait_for "grep -q 'Listening on' server.log || ! grep -qs '^State:.[^Z]' /proc/$process/status"
  server=$(sed -n 's|.*Listening on \([^ ]*\).*|https://\1|p' server.log)
  [ -z "$server" ] || "$@"
  kill $process 2>/dev/null
  wait $process
  cat server.log
}
ask() { curl -sSk --max-time 60 "$server$1" "${@:2}"; }
enrol() {
  ask /puppet-ca/v1/certificate_request/web1.example.com -X PUT -H 'Content-Type: text/plain' --data-binary @request.pem
  ask /puppet-ca/v1/certificate/web1.example.com
  rm -f ca/{signed,requests}/web1.example.com.pem
}
sample conf/autosign.conf 'BEGIN CERTIFICATE' serving enrol <<'END'
# René's comment.
db1.example.org
*.example.com
END
sample conf/auth.conf '"environments":' serving ask /puppet/v3/environments <<'END'
# A comment.
authorization: {
  version: 1
  rules: [{
    name: "René's rule"
    sort-order: 1
    match-request: { path: "/puppet/v3/environments", type: path }
    allow-unauthenticated: true
  }]
}
END
