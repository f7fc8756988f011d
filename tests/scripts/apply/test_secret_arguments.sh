#!/bin/sh
# A secret is in no argument that a program can do without, and the program behaves as it would with the argument.
# needs: throwaway
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"
export FACTER_secret=tr0mb0ne
mkdir -m 777 out
mkdir -p code/modules/probe/lib/puppet/type
unseen() {
  for name; do [ -s "out/$name" ] || fail "nothing wrote out/$name"; done
  ! grep -r tr0mb0ne log var out || fail 'the secret got out'
}

# Each command lists all processes while its own shell is waiting.
cat >code/modules/probe/lib/puppet/type/probe.rb <<'END'
Puppet::Type.newtype(:probe) do
  newparam(:name)
  newproperty(:line) do
    def retrieve = :absent

    def sync
      case resource[:name]
      when 'flagged' then Puppet::Util::Execution.execute("#{should} # #{ENV['FACTER_secret']}", sensitive: true)
      when 'vector' then Puppet::Util::Execution.execute(['/bin/bash', '-c', should])
      when 'piped' then Puppet::Util::Execution.execpipe(should, &:read)
      when 'fact' then Facter::Core::Execution.execute(should)
      end
    end
  end
end
END
cat >site.pp <<'END'
function list($name) { Sensitive("/bin/ps -eww -o args >${t}/out/${name}; : ${facts['secret']}") }
exec { 'posix': command => list('command'), onlyif => list('onlyif'), unless => Sensitive("${list('unless').unwrap}; false") }
~> exec { 'shell': command => '/bin/true', refresh => list('refresh'), provider => shell, user => nobody }
exec { 'positional': command => Sensitive(["/bin/ps -eww -o args >${t}/out/positional; :", 'sh', $secret]), provider => shell }
exec { 'vector': command => Sensitive(['/bin/bash', '-c', list('bash').unwrap]) }
exec { 'unwrapped': command => "/bin/ps -eww -o args >${t}/out/unwrapped; : not-${secret}" }
notify { 'known': message => Sensitive($secret) }
service { 'it': ensure => running, provider => base, start => list('start'), status => Sensitive("${list('status').unwrap}; false") }
file { "${t}/valid": content => 'x', validate_cmd => Sensitive("/bin/ps -eww -o args >${t}/out/validate; : % other-${secret}") }
['vector', 'piped', 'fact'].each |$how| { probe { $how: line => list("ruby-${how}") } }
END
apply 2 --debug
unseen command onlyif unless refresh positional bash unwrapped start status validate ruby-vector ruby-piped ruby-fact
echo "probe { 'flagged': line => '/bin/ps -eww -o args >$T/out/flagged; :' }" >site.pp
apply 2 --debug
unseen flagged

# The same script, as an argument and hidden. It must not be able to tell.
cat >script <<'END'
exec >"$OUT" 2>&1
echo "$? $0 $# $(id -un) [$(cat)] [${1-}] [${2-}]"
ls /proc/self/fd
set | cut -d= -f1 | grep '^bunraku'
  printf '%s|' ' back\slash \' "é" 'two
lines' a\
b
cat <<EOF
	$((1 + 1)) *
EOF
exit 7 # tr0mb0ne
END
cat >site.pp <<'END'
$script = file("${t}/script")
$commands = { 'line' => $script, 'words' => [$script, 'name', "it's", '$HOME *'], 'bash' => ['/bin/bash', '-c', $script] }
$commands.each |$name, $command| {
  exec { $name:
    command     => if $form == 'hidden' { Sensitive($command) } else { $command },
    provider    => if $name == 'bash' { 'posix' } else { 'shell' },
    environment => "OUT=${t}/out/${name}.${form}",
    user        => 'nobody',
    returns     => 7,
  }
}
END
for form in plain hidden; do FACTER_form=$form apply 2; done
for name in line words bash; do
  grep -q ' nobody \[\]' "out/$name.plain" || fail "the script did not run as $name"
  diff "out/$name.plain" "out/$name.hidden" || fail "the hidden script differs as $name"
done
echo "exec { 'x': command => Sensitive('/bin/sleep 100; :'), timeout => 0.1 }" >site.pp
apply 4
said 'exceeded timeout'

# Package managers, behind wrappers that note their arguments. The repositories are directories.
mkdir -p bin packages/tr0mb0ne
cat >probe.gemspec <<'END'
Gem::Specification.new('probe', '1.0') { |gem| gem.summary = gem.author = 'x' }
END
gem build -q probe.gemspec -o packages/tr0mb0ne/probe.gem >log 2>&1
cat >bin/gem <<END
#!/bin/sh
echo "\$*" >>$T/out/gem
exec gem "\$@"
END
cat >bin/pip <<END
#!/bin/sh
echo "\$*" >>$T/out/pip
[ "\$1" != install ] || { echo "\$PIP_INDEX_URL"; cat /dev/fd/3; } >$T/pip-was-given
END
cat >/usr/bin/apt-get <<END
#!/bin/sh
echo "\$*" >>$T/out/apt
apt-config -c /dev/fd/3 dump --format '%v%n' Acquire::http::Proxy Probe >$T/apt-was-given
END
chmod +x bin/*
cat >site.pp <<'END'
$url = "http://u:${secret}%40@127.0.0.1:1"
package { 'probe': provider => gem, command => "${t}/bin/gem", source => Sensitive("${t}/packages/${secret}/probe.gem"),
  install_options => ['--local', '--install-dir', "${t}/gems"] }
package { 'wheel': provider => pip3, command => "${t}/bin/pip", source => Sensitive("git+${url}/w"),
  install_options => Sensitive(['-i', "${url}/a", { '--extra-index-url' => "${url}/b" }, '--no-deps']) }
package { 'no-such-package': provider => apt,
  install_options => Sensitive(['-o', "Acquire::http::Proxy=${url}", { '--option' => "Probe=a ${secret}; // b" }]) }
END
apply 2 --debug
unseen gem pip apt
[ -d gems/gems/probe-1.0 ] || fail 'the gem is not installed'
url=http://u:tr0mb0ne%40@127.0.0.1:1
holds pip-was-given "$(printf '%s\n' "$url/a" "--extra-index-url \"$url/b\"" "git+$url/w#egg=wheel")"
holds apt-was-given "$(printf '%s\n' "$url" 'a tr0mb0ne; // b')"
