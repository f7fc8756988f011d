#!/bin/sh
# A resource that would write "Sensitive [value redacted]" fails and changes nothing.
# needs: throwaway modules
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"
mkdir -p code/modules/probe/lib/puppet/type
for module in stdlib concat inifile host_core; do cp -r "$MODULES/$module" code/modules; done
cat >code/modules/probe/lib/puppet/type/probe.rb <<'END'
Puppet::Type.newtype(:probe) do
  newparam(:name)
  newparam(:munged) { munge { |value| value.values.join } }
  newparam(:items)
  newproperty(:way) do
    def retrieve = :absent

    def sync
      text = resource[:munged] || resource[:items].join
      case should
      when 'file' then File.write(resource[:name], text)
      when 'command' then Puppet::Util::Execution.execute(['/bin/sh', '-c', 'echo "$1" >"$0"', resource[:name], text])
      when 'unwrapped' then File.write(resource[:name], resource[:items].map(&:unwrap).join)
      end
    end
  end
end
END
echo 'Sensitive [value redacted]' >quoted

# Each line changes the file $f, which holds "pw=old". All are applied in one run, and each has a dependent.
cat >ways <<'END'
file { $f: content => "pw=${p}" }
file { $f: content => Sensitive("pw=${p}") }
file { $f: content => inline_template('pw=<%= @p %>') }
file { $f: content => Binary("pw=${p}", '%s') }
file { $f: content => Deferred('join', [['pw=', $p]]) }
file { $f: ensure => link, target => "/${p}" }
exec { $f: command => "/bin/echo ${shell_escape("${p}")} >${f}" }
exec { $f: command => "/bin/echo '${uriescape("${p}")}' >${f}" }
exec { $f: command => "/usr/bin/env >${f}", environment => ['A=b', "PW=${p}"] }
exec { $f: command => ['/bin/sh', '-c', 'echo "$1" >"$0"', $f, $p] }
exec { "/bin/echo '${p}' >${f}": }
file_line { $f: path => $f, match => '^pw', line => "pw=${p}" }
ini_setting { $f: path => $f, setting => 'pw', value => Deferred('sprintf', ['%s', "${p}"]) }
host { "h${n}": ip => '192.0.2.1', target => $f, comment => "${p}" }
concat { $f: } concat::fragment { "${f}a": target => $f, content => "a\n" } concat::fragment { "${f}b": target => $f, content => "${p}" }
concat { $f: } concat::fragment { "${f}a": target => $f, source => "${t}/quoted" } concat::fragment { "${f}b": target => $f, content => "${p}\n" }
concat { $f: } concat::fragment { $f: target => $f, content => Deferred('join', [['pw=', $p]]) }
concat { $f: format => yaml } concat::fragment { $f: target => $f, content => "a: ${sprintf('%070d', 0)}x ${p}" }
probe { $f: way => file, items => [{ "${p}" => 1 }] }
probe { $f: way => file, munged => { 'pw' => $p } }
probe { $f: way => file, items => [$p] }
probe { $f: way => command, items => [$p] }
END
count=$(wc -l <ways)
{
  echo "\$p = Sensitive('tr0mb0ne')"
  awk '{ printf "class way%d($n = %d, $f = \"${t}/f%d\") { %s }\n", NR, NR, NR, $0
         printf "include way%d Class[way%d] -> file { \"${t}/dependent%d\": content => \"\" }\n", NR, NR, NR }' ways
} >site.pp
for flag in --preprocess_deferred --no-preprocess_deferred; do
  for n in $(seq "$count"); do echo pw=old >"f$n"; done
  apply 4 "$flag"
  for n in $(seq "$count"); do
    holds "f$n" pw=old
    missing "dependent$n"
    grep -q "^Error: /Stage\[main\]/Way$n/.*value redacted.*unwrap" log || fail "no error says how to mend way $n"
  done
done

# What only mentions the placeholder, or removes it, is applied.
cp quoted repaired
cp quoted removed
cat >site.pp <<'END'
$p = Sensitive('tr0mb0ne')
notify { "is ${p}": }
-> file { "${t}/copied": source => "${t}/quoted" }
concat { "${t}/assembled": }
concat::fragment { 'copied': target => "${t}/assembled", source => "${t}/quoted" }
file { "${t}/removed": ensure => absent, content => "${p}", require => Notify["is ${p}"] }
file_line { 'repair': path => "${t}/repaired", match => 'Sensitive \[value redacted\]', line => 'pw=new' }
probe { "${t}/unwrapped": way => unwrapped, items => [$p] }
define logs ($text) { notify { $title: message => $text } }
logs { 'unused': text => "${p}" }
END
apply 2
holds copied 'Sensitive [value redacted]'
holds assembled 'Sensitive [value redacted]'
holds repaired pw=new
holds unwrapped tr0mb0ne
missing removed
