#!/bin/sh
# A line that cannot be read is reported with its file, or the user whose crontab it is in, and nothing is written.
# needs: throwaway
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"

printf '# first\n# r\351sum\351\n' >latin
for name in hosts aliases keys lines ini repo; do cp latin $name; done
useradd oldtimer
crontab -u oldtimer latin
mkdir -p modules/repo/lib/puppet/type
cat >modules/repo/lib/puppet/type/repo.rb <<'END'
Puppet::Type.newtype(:repo) do
  newparam(:name)
  newproperty(:url) { def retrieve = Puppet::Util::IniConfig::File.new.read(resource[:name]) }
end
END
cat >site.pp <<'END'
cron { 'tick': user => 'oldtimer', command => '/bin/true' }
host { 'db': ip => '10.0.0.1', target => "${t}/hosts" }
mailalias { 'ops': recipient => 'root', target => "${t}/aliases" }
ssh_authorized_key { 'k': user => 'root', type => 'ssh-rsa', key => 'AAAA', target => "${t}/keys" }
file_line { 'l': path => "${t}/lines", match => '^a', line => 'a' }
ini_setting { 'i': path => "${t}/ini", section => 's', setting => 'a', value => 'b' }
repo { "${t}/repo": url => 'u' }
END
apply 4 --modulepath "$T/modules"
said '0 changed, 7 failed' "line 2 of $T/lines is not UTF-8" "line 2 of $T/ini is not UTF-8" "file: $T/repo, line: 2"
for target in oldtimer "$T/hosts" "$T/aliases" "$T/keys"; do
  grep -q "entries of $target: .*line 2 is not UTF-8" log || fail "no error names $target"
done
for name in hosts aliases keys lines ini repo; do cmp -s latin $name || fail "$name was changed"; done
crontab -l -u oldtimer | cmp -s latin - || fail 'the crontab was changed'
