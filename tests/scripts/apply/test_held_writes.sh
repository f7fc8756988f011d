#!/bin/sh
# One write of a ParsedFile target serves many resources, and nothing can tell but by counting the writes.
# needs: throwaway
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"
mkdir -p modules/sample/lib/puppet/type modules/sample/lib/puppet/provider/entry
cat >modules/sample/lib/puppet/type/entry.rb <<'END'
Puppet::Type.newtype(:entry) do
  ensurable
  newparam(:name)
  newparam(:afterwards)
  newparam(:user)
  newproperty(:target) { defaultto { "#{ENV['FACTER_t']}/list" } }
end
END
cat >modules/sample/lib/puppet/provider/entry/parsed.rb <<'END'
require 'puppet/provider/parsedfile'
Puppet::Type.type(:entry).provide(:parsed, parent: Puppet::Provider::ParsedFile, default_target: "#{ENV['FACTER_t']}/list") do
  record_line :parsed, fields: %w[name]

  def self.header = ''

  def self.to_file(records)
    raise 'a bad record' if records.any? { |record| record[:name] == 'bad' }

    super.tap { File.write("#{ENV['FACTER_t']}/writes", "#{Process.euid}\n", mode: 'a') }
  end

  def flush
    self.class.backup_target(target) if resource[:user]
    Puppet::Util::SUIDManager.asuser(resource[:user]) { super }
    case resource[:afterwards]
    when 'read' then raise 'not on disk' unless File.readlines(target, chomp: true).include?(name)
    when 'run' then raise 'not on disk' unless system('grep', '-qx', name, target)
    when 'stop' then Process.kill('TERM', Process.pid)
    when 'kill' then Process.kill('KILL', Process.pid)
    end
  end
end
END
settings="$settings --modulepath $T/modules:$("$program" config print vendormoduledir)"

# site CODE: starts afresh, with a function that declares the entries from e$from to e$to.
site() {
  rm -rf list other writes refreshed var
  cat >site.pp <<END
function entries(\$from, \$to) { entry { Integer[\$from, \$to].map |\$n| { "e\${n}" }: } }
Entry { ensure => present }
Exec { path => '/bin:/usr/bin', cwd => \$t }
$1
END
}
lines() { [ "$(wc -l <"$1")" -eq "$2" ] || fail "$1 has $(wc -l <"$1") lines, not $2"; }

# Eight writes of one entry each, and one of the rest. Containers, and what waits for all entries, add none.
site "define wrapped { entry { \$title: } }
  class lists { entries(1, 20) wrapped { Integer[1, 20].map |\$n| { \"w\${n}\" }: } }
  exec { 'cp list refreshed': refreshonly => true, subscribe => Class['lists'] }
  include lists"
apply 2
lines refreshed 40
lines writes 9
apply 0

# What depends on an entry has its turn when it would have, and finds the entry. So does what merely follows.
site "exec { 'cp list refreshed': require => Entry['e15'] } entries(1, 20) exec { 'cp list other': } entries(21, 30)"
apply 2
lines refreshed 15
lines other 20
lines list 30

site "entries(1, 12) entry { 'read': afterwards => read } entries(13, 14) entry { 'run': afterwards => run }"
apply 2

# The entries before a bad one are saved. It and the later ones fail, and only their dependents are skipped.
site "entries(1, 20) entry { 'bad': } entries(21, 25)
  entries(26, 26) -> entry { 'dependent': target => \"\${t}/other\" }
  exec { 'touch refreshed': refreshonly => true, subscribe => Entry['e20'] }
  exec { 'touch other': refreshonly => true, subscribe => Entry['e21'] }"
apply 6
lines list 20
said 'Entry[bad]: Could not evaluate: its changes were not saved: a bad record' 'Entry[e26]: Could not' '7 failed, 2 skipped'
lines refreshed 0
missing other

# Entries move to another target, and go, while writes are held.
site "entries(1, 30)"
apply 2
sed -i "s/^entries.*/entries(1, 10) entries(31, 40) entry { ['e11', 'e12']: target => \"\${t}\/other\" }/" site.pp
echo "entries(41, 50) resources { 'entry': purge => true }" >>site.pp
apply 2
holds other "$(printf 'e11\ne12')"
holds list "$(seq -f e%g 10; seq -f e%g 31 50)"

# A run that is stopped has written what it reported.
site "entries(1, 20) entry { 'stop': afterwards => stop } entries(21, 25)"
apply 1
lines list 21

# A run that is killed before the write leaves the file whole, and the next delivers the refresh.
site "entries(1, 20) entry { 'kill': afterwards => kill }
  exec { 'touch refreshed': refreshonly => true, subscribe => Entry['e20'], require => Entry['kill'] }"
apply 137
lines list 8
sed -i 's/afterwards => kill//' site.pp
apply 2
lines list 21
lines refreshed 0

# A held write is made as the user who would have made it at once.
site "Entry { user => nobody } entries(1, 20) exec { 'id -u >other': provider => shell }"
touch list writes
chown nobody list writes
apply 2
lines list 20
holds writes "$(yes "$(id -u nobody)" | head -9)"
holds other 0

useradd --home-dir "$T/home" --create-home keeper
site "Integer[1, 20].each |\$n| { ssh_authorized_key { \"k\${n}\": user => keeper, type => 'ssh-rsa', key => \"AAAA\${n}\" } }"
apply 2
[ "$(grep -c AAAA home/.ssh/authorized_keys)" -eq 20 ] || fail 'keys are missing'
[ "$(stat -c '%U %a' home/.ssh/authorized_keys)" = 'keeper 600' ] || fail 'the keys have the wrong owner or mode'
no_leftovers
