# `puppet lookup`: other nodes, compiling first, types, the options of a deep merge, and explanations.
. "${LIB:?}/prelude.sh"
env=$CODE/environments/production
put $env/hiera.yaml <<'EOF'
version: 5
hierarchy:
  - { name: role, path: "%{::role}.yaml" }
  - { name: common, path: common.yaml }
EOF
put $env/data/web.yaml <<'EOF'
port: 443
list: [z, --b]
EOF
put $env/data/common.yaml <<'EOF'
port: 80
list: [b, a]
nothing: ~
who: "%{trusted.certname}|%{clientcert}|%{facts.colour}|%{environment}|%{settings::strict}"
password: hunter2
lookup_options: {password: {convert_to: Sensitive}}
EOF
echo "\$role = 'web'" | put $env/manifests/site.pp
echo '{"colour": "red", "role": "web"}' >facts.json
put "$(puppet config print yamldir --section server)/facts/saved.example.com.yaml" <<'EOF'
--- !ruby/object:Puppet::Node::Facts
name: saved.example.com
values:
  clientcert: saved.example.com
  colour: blue
timestamp: '2024-01-02T03:04:05.000000000+00:00'
EOF
try puppet lookup port --compile
try puppet lookup who
try puppet lookup who --node other.example.com --facts facts.json
try puppet lookup who --node saved.example.com
try puppet lookup who --node unknown.example.com
try puppet lookup list --facts facts.json --merge deep --knock-out-prefix=-- --sort-merged-arrays --render-as s
try puppet lookup list --sort-merged-arrays
try puppet lookup port --type String
try puppet lookup nothing
try puppet lookup nothing --render-as s
try puppet lookup password --render-as json
quiet puppet lookup port --explain --facts facts.json
said 'Searching for "port"' 'Hierarchy entry "role"' 'Original path: "%{::role}.yaml"' 'Found key: "port" value: 443'
quiet puppet lookup absent --explain
said 'Path not found' 'No such key: "absent"'
quiet puppet lookup --explain-options
said '"convert_to" => "Sensitive"'
