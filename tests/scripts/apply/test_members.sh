#!/bin/sh
# A group's `members`, and `forcelocal`, without libuser.
# needs: throwaway extrausers
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"
rm -f /usr/sbin/luser* /usr/sbin/lgroup*

members() {
  for file in group gshadow; do
    got=$(grep "^$1:" /etc/$file | cut -d: -f4 | tr , '\n' | sort | xargs)
    [ "$got" = "$2" ] || fail "/etc/$file gives $1 the members '$got', not '$2'"
  done
}

for name in ann bob left; do useradd -M -g users $name; done
for name in exact least none typo; do groupadd $name; gpasswd -M ann,left $name; done
cat >site.pp <<'END'
group {
  'exact': members => ['bob', 'ann'], auth_membership => true;
  'least': members => 'bob';
  'none': members => [], auth_membership => true;
  'fresh': members => ['ann', 'newcomer'], auth_membership => true;
}
user { 'newcomer': ensure => present, gid => 'fresh' }
END
apply 0 --noop
members exact 'ann left'
apply 2
members exact 'ann bob'
members least 'ann bob left'
members none ''
members fresh 'ann newcomer'
apply 0

# An unknown name fails the group, and does not keep in it those who should go.
echo "group { 'typo': members => ['ann', 'nobody-else'], auth_membership => true }" >site.pp
apply 4
said 'Could not find user nobody-else'
members typo ann

# libnss-extrausers stands for a directory service.
echo 'remote:x:4400:100::/:/bin/sh' >/var/lib/extrausers/passwd
echo 'remote:x:4400:' >/var/lib/extrausers/group
sed -i -E 's/^(passwd|group):.*/\1: files extrausers/' /etc/nsswitch.conf
for type in user group; do
  echo "$type { 'remote': ensure => present }" >site.pp
  apply 0
  echo "$type { 'remote': ensure => absent, forcelocal => true }" >site.pp
  apply 0
  echo "$type { 'remote': ensure => present, forcelocal => true }" >site.pp
  apply 4
  said "'forcelocal' needs libuser"
  echo "$type { 'local-$type': ensure => present, forcelocal => true }" >site.pp
  apply 2
  apply 0
done
