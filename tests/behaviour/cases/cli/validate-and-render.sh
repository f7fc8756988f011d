# `parser validate` and `epp`: standard input, folders, several files, and where values and facts come from.
. "${LIB:?}/prelude.sh"
echo 'class a { }' | put code/a.pp
printf 'class b { }\nclass b { }\n' >twice.pp
echo '$a = { b => 1, b => 2 }' >key.pp
echo 'class elsewhere { }' | put $MODS/site/manifests/init.pp
try puppet parser validate code key.pp
try puppet parser validate $MODS/site/manifests/init.pp
try puppet parser validate twice.pp
try puppet parser validate --strict=error key.pp
try puppet parser validate absent.pp
try puppet parser validate <code/a.pp
echo 'class {' | try puppet parser validate

echo '<%= $a %> <%= $b %>' | put $MODS/site/templates/ab.epp
printf 'no newline' >plain.epp
echo '<% $1 = 1 %>' | tee bad1.epp >bad2.epp
try puppet epp validate site/ab.epp plain.epp
try puppet epp validate absent.epp
try puppet epp validate bad1.epp bad2.epp
said bad2.epp
try puppet epp validate --continue_on_error bad1.epp bad2.epp
said bad2.epp

printf 'a: yaml\nb: yaml\n' >values.yaml
echo '$x = 2  ({ a => $x * 2, b => $facts[kernel] })' | sed 's/  /\n/' >values.pp
echo '{"colour": "red"}' >facts.json
try puppet epp render site/ab.epp --values_file values.yaml --values '{b => code}'
try puppet epp render site/ab.epp --values_file values.pp
try puppet epp render plain.epp site/ab.epp plain.epp --values_file values.yaml
try puppet epp render --no-header plain.epp plain.epp
try puppet epp render --facts facts.json -e '<%= $colour %> <%= $facts[colour] %> <%= $kernel %>'
try puppet epp render -e '<%= Sensitive(shown) %>'
try puppet epp render -e '<%= fail(no) %>'
try puppet epp render <plain.epp
