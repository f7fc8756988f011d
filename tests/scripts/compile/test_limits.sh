#!/bin/sh
# The limits of docs/limits.md that one command can reach. Each must end in its message, and not in a crash or at a cap.
# shellcheck disable=SC2016  # Manifests have variables of their own.
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"
mkdir -p conf/data inventory/nodes inventory/classes
echo '{}' >facts.json
cat >conf/hiera.yaml <<'END'
version: 5
hierarchy:
  - {name: yaml, data_hash: yaml_data, path: common.yaml}
  - {name: json, data_hash: json_data, path: common.json}
  - {name: hocon, data_hash: hocon_data, path: common.conf}
END

# capped STATUS ARGUMENT...: runs the program with 2 GiB of address space and a minute.
# ASan reserves terabytes of addresses, so it caps resident memory instead. Its quarantine would count as the compile's.
caps="--as=$((2 << 30)) timeout 60"
if $sanitized; then caps='env ASAN_OPTIONS=hard_rss_limit_mb=4096:quarantine_size_mb=8'; fi
capped() {
  want=$1
  shift
  [ "$1" = hiera ] || set -- "$@" --confdir "$T/conf" --codedir "$T/code" --vardir "$T/var" --publicdir "$T/var"
  # shellcheck disable=SC2086  # $caps is a list of words.
  exits "$want" prlimit --stack=$((8 << 20)) --core=0 $caps "$program" "$@"
}

# refused WORDS [FLAG...]: compiles standard input.
refused() {
  message=$1
  shift
  cat >site.pp
  capped 1 compile node --facts facts.json --manifest site.pp "$@"
  said "$message"
}

# data_refused FORMAT KEY WORDS: looks in standard input.
data_refused() {
  cat >"conf/data/common.$1"
  capped 1 lookup "$2" --node node --facts facts.json
  said "$3"
  rm "conf/data/common.$1"
}

repeated() { yes "$2" | head -n "$1" | tr -d '\n'; }
nested() { repeated "$1" "$2" && printf %s "$3" && repeated "$1" "$4"; }

# series COUNT LINE: the line for each N from 1, with @ as N and # as the one before.
series() { seq "$1" | awk -v line="$2" '{ text = line; gsub(/@/, $1, text); gsub(/#/, $1 - 1, text); print text }'; }

# Size
large='is larger than 256 MiB'
truncate -s 257M huge.pp huge.json conf/data/common.yaml
capped 1 parser validate huge.pp
said "huge.pp: it $large"
capped 1 compile node --facts huge.json
said "huge.json: it $large"
capped 1 lookup key --node node --facts facts.json
said "common.yaml: it $large"
rm conf/data/common.yaml
capped 1 apply --noop </dev/zero
said "standard input: it $large"
echo 'notice(file("/dev/zero"))' | refused "/dev/zero: it $large"
echo 'notice(sprintf("%1000000000d", 1))' | refused 'width or precision that is too large'
echo 'notice(String(1, "%10000000d"))' | refused 'is too wide'

# Nesting
deep='nesting is too deep'
nested 100000 '[' 1 ']' | refused "$deep"
echo '$a = ([] -> File<||>) $b = ([] -> Notify<||>) $a -> $b $b -> $a' | refused "$deep"
echo 'Hash([[Array(300000), 1]], tree)' | refused 'over 10000 keys'
refused "$deep" <<'END'
type A = Variant[Callable[1, 1], B]
type B = Variant[Callable[2, 2], A]
type O = Object[{functions => {f => A}}]
O().f()
END
nested 100000 'if true {' 'notice(1)' '}' | refused "$deep"
nested 100000 '"${' 1 '}"' | refused "$deep"
{ printf '$sum = 1' && repeated 200000 '+1'; } | refused "$deep"
{ printf '<%%= ' && nested 100000 '(' 1 ')' && printf ' %%>'; } >deep.epp
capped 1 epp validate "$T/deep.epp"
said "$deep"
echo 'notice(200000.reduce([]) |$inner, $n| { [$inner] })' | refused "$deep"
for wrapper in reverse_each 'step(1)'; do
  for use in '$it.each |$n| { }' 'notice($it)'; do
    echo "\$it = 300000.reduce([1]) |\$inner, \$n| { \$inner.$wrapper } $use" | refused "$deep"
  done
done
{ printf 'key: ' && nested 1001 '[' 1 ']'; } | data_refused yaml key 'nests more than 1000 deep'
nested 101 '{"key":' 1 '}' | data_refused json key 'nests more than 100 deep'
nested 100000 'key {' '' '}' | data_refused conf key "$deep"
nested 1001 '[' 1 ']' >catalog.json
capped 1 apply --noop --catalog catalog.json
said 'nests more than 1000 deep'

# Recursion
echo 'function again() { again() } again()' | refused "$deep"
echo '$text = "<%= inline_epp(\$text) %>" notice(inline_epp($text))' | refused "$deep"
echo 'notice(inline_template("<% def again; again; end; again %>"))' | refused 'stack level too deep'
echo 'class a inherits b {} class b inherits a {} include a' | refused 'inherits itself'
echo 'type A = B type B = A notice(1 =~ A)' | refused 'never leads to a real type'
echo 'define again { again { "${title}.": } } again { x: }' | refused 'after 1000 rounds'
echo 'notify { 1000000.map |$n| { "${n}" }: }' | refused 'over 1000000 resources' --compile_memory_limit 0
printf '%s\n' "a: \"%{lookup('b')}\"" "b: \"%{alias('a')}\"" | data_refused yaml a 'depends on itself'

# Expansion
{ echo 'k0: &k0 [x]' && series 40 'k@: &k@ [*k#, *k#]'; } | data_refused yaml k0 'more than 5000000 values'
{ echo 'k0 = [x]' && series 40 'k@ = [${k#}, ${k#}]'; } | data_refused conf k0 'more than 5000000 values'
{ echo 'k0: [x]' && series 40 "k@: [\"%{alias('k#')}\", \"%{alias('k#')}\"]"; } |
  data_refused yaml k40 'more than 1000000 interpolations'
{ echo "k0: $(repeated 1000 x)" && series 40 "k@: \"%{hiera('k#')}%{hiera('k#')}\""; } >doubling.yaml
data_refused yaml k40 'more than 64 MiB of text' <doubling.yaml
printf '%s\n' ':hierarchy: [doubling]' ':yaml:' "  :datadir: '$T'" >hiera3.yaml
capped 1 hiera --config hiera3.yaml k40
said 'more than 64 MiB of text'
echo "notice('$(repeated 60 a)!' =~ /^(a+)+\$/)" | refused 'gave up matching'

# The classifier
inventory_refused() {
  cat >inventory/nodes/node.yml
  capped 1 classify node --inventory inventory
  said "$1"
}
{ printf 'parameters:\n  k0: x\n' && series 40 '  k@: "${k#}${k#}"'; } | inventory_refused 'too large or too deep'
{ printf 'parameters:\n  k0: [x]\n' && series 40 '  k@: ["${k#}", "${k#}"]'; } | inventory_refused 'too large or too deep'
{ printf 'parameters:\n  k: ' && nested 102 '${' k '}'; } | inventory_refused 'more than 100 deep'
for n in $(seq 1002); do echo "classes: [c$((n + 1))]" >"inventory/classes/c$n.yml"; done
echo 'classes: [c1]' | inventory_refused 'more than 1000 deep'

# Queries
capped 1 query "nodes { $(nested 21 '(' "certname = 'a'" ')') }"
said 'nested more than 20 deep'
capped 1 query "nodes { $(repeated 1001 "certname = 'a' or ")certname = 'b' }"
said 'more than 1000 conditions'
repeated 1100000 x | capped 1 query -
said 'longer than 1048576 bytes'

# The time of a compile
slow='passed the time limit (compile_timeout, 1 s)'
endless='Integer[1, 9000000000000000000].each |$n| { }'
echo "$endless" | refused "$slow (file: $T/site.pp, line: 1" --compile_timeout 1
echo 'notice(inline_template("<% loop { } %>"))' | refused "$slow" --compile_timeout 1
capped 1 epp render -e "<% $endless %>" --compile_timeout 1
said "$slow"
# Ruby that rescues the error must not get a catalog with a part missing.
refused "$slow" --compile_timeout 1 <<END
function endless() { $endless }
inline_template('<% begin; scope.call_function("endless", []); rescue Exception; end %>')
END

# A program that hangs ends with the compile, and nothing is applied.
printf '#!/bin/sh\nexec flock "%s/lock" sleep 100\n' "$T" >hang
chmod +x hang
capped 1 apply -e "file { '$T/made': content => 'x' } generate('$T/hang')" --compile_timeout 2
said 'time limit'
missing made
flock --timeout 20 lock true || fail 'the program outlived the compile'

# Only the compile is limited, and 0 is no limit.
capped 0 apply -e "exec { '/bin/sleep 3.5': }" --compile_timeout 3
said 'executed successfully'
capped 0 compile node --facts facts.json -e '2000000.each |$n| { }' --compile_timeout 0 --compile_memory_limit 0

# The memory of a compile
swollen='passed the memory limit (compile_memory_limit, 100 MiB)'
for code in \
  '$all = Integer[1, 9000000000].map |$n| { "${n}" }' \
  '$all = Array(9000000000)' \
  '$text = 60.reduce(x) |$half, $n| { "${half}${half}" }' \
  'notify { n: message => 60.reduce([]) |$half, $n| { [$half, $half] } }' \
  'define two { two { ["${title}a", "${title}b"]: } } two { x: }' \
  'inline_template("<% all = []; loop { all << %(x) * 1000 } %>")'; do
  echo "$code" | refused "$swollen" --compile_memory_limit 100
done
