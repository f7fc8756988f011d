#!/bin/sh
# The modules that come with the program: they work with no configuration, cost nothing unused, and give way.
# needs: throwaway
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"
vendored=$("$program" config print vendormoduledir)
vendored=${vendored##*:}

# expect STATUS ARGUMENT...: runs the program with no settings but those given.
expect() {
  want=$1 status=0
  shift
  "$program" "$@" >"$T/log" 2>&1 || status=$?
  [ "$status" -eq "$want" ] || fail "the exit status is $status, not $want"
}

echo 'first' >lines
batteries="cron { 'tidy': command => '/bin/true', minute => 5 }
  host { 'db.example.com': ip => '192.0.2.7' }
  file_line { 'second': path => '$T/lines', line => 'second' }
  ini_setting { 'port': path => '$T/app.ini', section => 'web', setting => 'port', value => 80 }
  concat { '$T/joined': } concat::fragment { 'one': target => '$T/joined', content => 'one' }"
expect 2 apply --detailed-exitcodes -e "$batteries"
crontab -l | grep -qx '5 \* \* \* \* /bin/true' || fail 'the job is not in the crontab'
grep -q '^192.0.2.7[[:space:]]*db.example.com' /etc/hosts || fail 'the host is not in /etc/hosts'
holds lines "$(printf 'first\nsecond')"
holds app.ini "$(printf '[web]\nport = 80')"
holds joined one
expect 0 apply --detailed-exitcodes -e "$batteries"

# The set suits both profiles. Under 8, a deprecated function or a legacy fact would be an error.
echo packed >member
tar -czf packed.tar.gz member
for compat in 7 8; do
  mkdir "unpacked$compat"
  expect 2 apply --compat "$compat" --detailed-exitcodes -e "$batteries include stdlib
    archive { '$T/$compat.tar.gz': source => '$T/packed.tar.gz', extract => true, extract_path => '$T/unpacked$compat' }
    mailalias { 'list$compat': recipient => 'root', target => '$T/aliases' }
    sshkey { 'host$compat': type => 'ssh-ed25519', key => 'AAAA', target => '$T/known_hosts' }
    mount { '/mnt/$compat': ensure => defined, device => 'none', fstype => 'tmpfs', target => '$T/fstab' }
    stdlib::ensure_packages('bash') notice(stdlib::to_json([1]))"
  ! grep -q Warning log || fail "the vendored modules warn under profile $compat"
  holds "unpacked$compat/member" packed
  grep -q "^list$compat: root" aliases || fail 'the alias is missing'
  grep -q "^host$compat ssh-ed25519 AAAA" known_hosts || fail 'the host key is missing'
  grep -q "/mnt/$compat" fstab || fail 'the mount is missing'
done

# The child reads its parent's memory map, after facts, a package, a service and a user have been looked at.
uses_ruby() {
  rm -f maps
  expect 0 apply -e "$1 -> exec { 'cat /proc/\$PPID/maps >$T/maps': provider => shell }"
  grep -q "/bunraku$" maps || fail 'that is not the map of the program'
  grep -q libruby maps
}
# shellcheck disable=SC2016  # Puppet expands these.
{
  ! uses_ruby 'package { bash: } user { root: } service { none: } notify { "${facts[os][family]} ${facts[nothing]}": }' ||
    fail 'Ruby was loaded for a manifest that uses no module'
  uses_ruby 'notify { $facts[root_home]: }' || fail 'a vendored fact was read without Ruby'
}
said 'Notice: /root'

for form in --tree --verbose; do
  expect 0 module list --codedir "$T" "$form"
  ! grep -q 'Warning\|invalid' log || fail 'a fresh installation complains of its own modules'
done

expect 0 module list --codedir "$T" --explain
! grep -q 'unmet' log || fail 'the vendored modules do not suit each other'

# A site's own copy hides the whole of ours.
mkdir -p modules/stdlib/functions
echo 'function stdlib::whose() { own }' >modules/stdlib/functions/whose.pp
echo '{"name":"site-stdlib","version":"1.0.0","source":"","author":"","license":"","dependencies":[]}' \
  >modules/stdlib/metadata.json
expect 0 apply --codedir "$T" -e 'notice(stdlib::whose())'
said 'own'
expect 1 apply --codedir "$T" -e "file_line { 'x': path => '$T/lines', line => 'x' }"
said "Unknown resource type: 'file_line'"
expect 0 module list --codedir "$T" --explain
said "stdlib 1.0.0 at $T/modules/stdlib" "at $vendored/stdlib (vendored)" 'unmet dependency: needs puppetlabs-stdlib'
grep -q "^  hides .* at $vendored/stdlib" log || fail 'the hidden copy is not shown'
expect 0 module list --codedir "$T" --json
said "\"hidden\":[{\"version\":"

# Off the module path, as in Puppet, only their Ruby types are left. With the setting empty, nothing is.
expect 0 apply --basemodulepath "$T/none" --noop -e "host { 'a': ip => '192.0.2.1' }"
expect 1 apply --basemodulepath "$T/none" -e "concat { '$T/joined': }"
expect 1 apply --vendormoduledir '' -e "cron { 'a': }"
said 'install the module puppetlabs-cron_core'
expect 1 resource zpool
said 'install the module puppetlabs-zfs_core'

# An installed Puppet's own come first, each hiding the whole of ours, on the module path or off it.
bundled=$T/opt/puppet/vendor_modules/yumrepo_core
export BUNRAKU_INSTALLED_PUPPET="$T/opt/puppet/lib/ruby/vendor_ruby"
mkdir -p "$bundled/lib/puppet/type" "$BUNRAKU_INSTALLED_PUPPET/puppet"
echo "PUPPETVERSION = '8.10.0'" >"$BUNRAKU_INSTALLED_PUPPET/puppet/version.rb"
echo 'Puppet::Type.newtype(:yumrepo) { newparam(:name); newparam(:theirs) }' >"$bundled/lib/puppet/type/yumrepo.rb"
for path in "\$vendormoduledir" "$T/none"; do
  expect 0 apply --basemodulepath "$path" --noop -e "yumrepo { 'a': theirs => 1 } host { 'a': ip => '192.0.2.1' }"
  expect 1 apply --basemodulepath "$path" --noop -e "yumrepo { 'a': provider => inifile }"
done
expect 0 module list --explain
said "at $bundled (vendored)"
