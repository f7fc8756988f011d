#!/bin/sh
# What Puppet cannot be asked about module Ruby: our errors, what gets loaded, and how cost grows.
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"
mkdir -p modules/m/templates modules/m/lib/puppet/functions/m modules/m/lib/puppet/parser/functions
echo '{"kernel": "Linux", "ipaddress_br-0": "192.0.2.1"}' >facts.json

# expect STATUS WORDS...: compiles standard input, and checks the exit status and that each of WORDS is printed.
expect() {
  cat >site.pp
  exits "$1" "$program" compile node --facts facts.json --manifest site.pp --modulepath modules --confdir conf \
    --codedir code --vardir var
  shift
  said "$@"
}
function_file() { echo "Puppet::Functions.create_function(:'m::$1') do $(cat) end" >"modules/m/lib/puppet/functions/m/$1.rb"; }

printf '<%%# two\nlines %%>\n<%%= colour %%>\n' >modules/m/templates/bare.erb
expect 1 'write @colour' 'bare.erb, line: 3' 'site.pp, line: 2' <<'END'
$colour = 'red'
notice(template('m/bare.erb'))
END

expect 1 'unknown_helper' <<'END'
$password = 'hunter2'
notice(inline_template('<% @password %><%= unknown_helper %>'))
END
if grep -q hunter2 log; then fail 'the error shows a variable'; fi

expect 0 ': 192.0.2.1' <<'END'
notice(inline_template('<%= @ipaddress_br_0 %>'))
END

printf 'def reach\n  Puppet::Indirector.find\nend' | function_file reach
expect 1 "Puppet::Indirector is not a part of Puppet's Ruby API" 'reach.rb, line: 2' <<'END'
m::reach()
END

expect 1 'hiera/util' 'not a part of' <<'END'
inline_template('<% require "hiera/util" %>')
END

expect 0 'foreign: 0, gems: false' 'foreign: 0, gems: true' <<'END'
$report = '<% require "puppet"; require "facter"; require "puppet/util/package"; Gem::Version.new("1") %>
  foreign: <%= $LOADED_FEATURES.grep(%r{(vendor_ruby|gems)/(puppet|facter|hiera)}).size %>, gems: <%= $LOADED_FEATURES.grep(%r{/rubygems.rb}).any? %>'
notice(inline_template($report), inline_template('<% Gem.path %>', $report))
END

expect 1 'tried to exit with status 0' <<'END'
inline_template('<% exit %>')
END

expect 1 'contains itself' <<'END'
$list = []
inline_template('<% @list << [{ 1 => @list }] %>')
notice($list)
END

printf 'Puppet::Parser::Functions.newfunction(:leaky) do |_|\n  def leak() end\nend\n' >modules/m/lib/puppet/parser/functions/leaky.rb
expect 1 "line 2 defines 'leak'" <<'END'
leaky()
END

echo 'dispatch(:keep) { optional_block_param }; def keep(&block) block ? (@kept = block).arity : @kept.call end' | function_file keep
expect 1 'after its compile or call had ended' <<'END'
m::keep() || { 1 }
m::keep()
END

# Every allocation collects garbage here, so a handle that nothing keeps alive is soon overwritten.
echo 'def stress(on) GC.stress = on end' | function_file stress
echo 'def same(value) value.merge("new" => [value["a"].dup]) end' | function_file same
expect 0 ': true' <<'END'
$value = { 'a' => ['x', 1.5e300, { /r/ => Sensitive(['s']) }], ['k'] => Integer[1] }
m::same($value)
m::stress(true)
$copy = m::same($value)
m::stress(false)
notice($copy == $value + { 'new' => [$value['a']] })
END

# Comparing the table after each call would take minutes.
expect 0 ': 40000' <<'END'
$table = Hash(Integer[1, 40000].map |$n| { ["key${n}", [$n]] })
notice($table.filter |$key, $list| { inline_template('<%= @table[@key].first %>') == "${list[0]}" }.length)
END

# Comparing the table with its twin converts the probe, which counts that. Calls and reads of one part compare nothing.
echo 'dispatch(:touch) { param "Hash", :table; param "Array", :list }; def touch(table, list) list << table.size end' | function_file touch
expect 0 ': 0 comparisons' ': 2 comparisons' <<'END'
$table = Hash(Integer[1, 50].map |$n| { ["key${n}", [$n]] })
$list = []
inline_template('<% $count = 0; probe = Puppet::Pops::Types::PSensitiveType::Sensitive.new(1)
  probe.define_singleton_method(:native_form) { $count += 1; super() }; @table["probe"] = probe; @list << probe %>')
$report = '<%= $count %> comparisons'
$table.each |$key, $value| {
  if $key == 'key1' { inline_template('<% $count = 0 %>') }
  if $key == 'key50' { break() }
  m::touch($table, $list)
  $read = [$table[$key], $table.dig($key, 0), $table.length, $table.empty, $key in $table, $list[-1], $list.size]
}
notice(inline_template($report))
$read = [$table.keys, $table.values, $list.flatten, $list.flatten]
notice(inline_template($report))
END

# An append that looks like the start of a heredoc.
expect 0 ': abcDef' <<'END'
$s = 'abc'
$unused = inline_template('<% @s<<"Def" %>')
notice($s)
END

# A command's time limit holds after it has closed its output.
expect 0 ': cut off' <<'END'
notice(inline_template('<%= Facter::Core::Execution.execute("true; exec sleep 40 >&-", timeout: 0.2, on_fail: "cut off") %>'))
END

# A secret is hidden in the escaped form that messages quote, too.
expect 0 ': "[redacted]" is bad' <<'END'
notice(inline_template('<% s = %(pa"ss\né); h = Bunraku::Agent::Secrets; h.add(s) %><%= h.hide(s.inspect + " is bad") %>'))
END

# An installation that cannot load Ruby.
mkdir -p prefix/bin prefix/share/bunraku
cp "$program" prefix/bin/bunraku
ln -s "$project/ruby" prefix/share/bunraku/ruby
program=$T/prefix/bin/bunraku
expect 0 ': native' <<'END'
notice(inline_epp('<%= "native" %>'))
END
expect 1 'apt install ruby' <<'END'
notice(inline_template('text'))
END
