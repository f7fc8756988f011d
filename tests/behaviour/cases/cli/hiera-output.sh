# `hiera`: how awkward values are printed, and its own rules for interpolation and merging.
. "${LIB:?}/prelude.sh"
put hiera.yaml <<'EOF'
:backends: json
:hierarchy: ["%{unset}/high", high, low]
:json:
  :datadir: data
:yaml:
  :datadir: unused
:merge_behavior: :deep
EOF
put data/high.json <<'EOF'
{"texts": ["", " a", "a ", "y", "N", "no", "~", "null", "1", "1.5", "1,000", "0x1f", "089", "1e3", "1:30", "2031-04-05",
   ":a", "a: b", "a #b", "-a", "/a", "/\"a\"", "a'b", "é", "→", "<<", "a\n", "a\n\n", "a\nb", " a\nb\n", "a\tb", "\u0001",
   "a long line of words that goes on and on until it has passed the width at which lines are folded",
   1.0e20, 0.1, null, [], {}, [[1], {"a": null, "1": [true]}]],
 "wide": {"short": [1, 2], "servers": ["alpha.example.com", "bravo.example.com", "charlie.example.com", "delta.example.com"],
   "nested": {"one": {"a rather long key to take up room": "and a rather long value to go with it"}, "two": "a\nb"},
   "text": "the first of two lines, which is fairly long\nand the second of them, which is too"},
 "h": {"n": {"v": "high", "l": [1]}},
 "format": "agent=%{literal('%')}{User-Agent}i",
 "filled": ["%{hiera('format')}", "%{alias('h')}", "%{alias('absent')}", "<%{hiera('absent')}>", "%{scope('v')} %{::v}"],
 "loop": "%{hiera('loop')}"}
EOF
echo '{"h": {"n": {"v": "low", "l": [2]}, "other": 1}}' >data/low.json
try hiera -c hiera.yaml -f yaml texts
try hiera -c hiera.yaml wide
try hiera -c hiera.yaml -h h
try hiera -c hiera.yaml filled v=V
try hiera -c hiera.yaml loop
try hiera -c hiera.yaml absent 'for %{v}' v=V
try hiera -c hiera.yaml -f yaml absent
try hiera -c hiera.yaml -a h.n.l
