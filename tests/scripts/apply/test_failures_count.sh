#!/bin/sh
# What went wrong around a resource's own change still fails that resource, and holds back what depends on it.
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"

# fails WORDS [FLAG...]: applies the resource on standard input, which must fail and say WORDS.
fails() {
  words=$1
  shift
  { cat; echo "-> file { '$T/follower': ensure => file }"; } >site.pp
  apply "$@"
  said "$words"
  missing follower
}

fails "'/bin/false' returned 1" 6 <<'END'
notify { 'cause': } ~> exec { '/bin/true': refresh => '/bin/false', refreshonly => true }
END
rm -r var
fails 'exceeded timeout' 4 <<'END'
exec { '/bin/true': unless => '/bin/sleep 600', timeout => 0.1 }
END

mkdir -p tree/a tree/b
fails 'max_files allows 1' 4 <<'END'
file { "${t}/tree": recurse => true, max_files => 1 }
END
fails 'max_files allows 1' 4 <<'END'
tidy { "${t}/tree": recurse => true, max_files => 1 }
END
fails 'SSH keys cannot be purged' 4 --vendormoduledir '' --noop <<'END'
user { 'root': purge_ssh_keys => "${t}/keys" }
END

lib=modules/m/lib/puppet
mkdir -p $lib/type $lib/provider/batched
echo 'Puppet::Type.newtype(:batched) { ensurable; newparam(:name) }' >$lib/type/batched.rb
cat >$lib/provider/batched/plain.rb <<'END'
Puppet::Type.type(:batched).provide(:plain) do
  def self.post_resource_eval = raise('nothing was saved')
  def exists? = resource.name == 'old'
  def create = nil
end
END
echo "batched { ['old', 'new']: ensure => present }" >site.pp
apply 6 --modulepath "$T/modules"
said 'nothing was saved' '1 failed'

cat >site.pp <<'END'
exec { '/usr/bin/printenv odd.name-1': environment => 'odd.name-1=passed on', logoutput => true }
END
apply 2
said 'returns: passed on'
