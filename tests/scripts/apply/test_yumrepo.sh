#!/bin/sh
# Our yumrepo module: what it shares with Puppet's, and then where docs/modules.md says that it differs.
# needs: throwaway vendored
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"
repos=/etc/yum.repos.d

sh "$here/yumrepo_session.sh" "$program" --compat 7 >session.out
diff -u "$here/yumrepo_session.out" session.out || fail "the runs differ from Puppet's"

rm /etc/yum.conf
mkdir -p $repos /etc/dnf
for bad in "enabled => 'maybe'" "baseurl => 'http://a gopher://b'" "mirrorlist => 'http://a b'" "proxy => 'host'" \
  "priority => '1.5'" "cost => \"1\\ngpgcheck=0\"" "throttle => '1T'" "metadata_expire => '1w'" "name => 'main'"; do
  echo "yumrepo { 'bad': $bad }" >site.pp
  apply 1
  said "${bad%% *}"
  missing $repos/bad.repo
done

# Only the lines of the keys that change are touched, in this file or any other.
odd='\357\273\277# caf\351\r\n[a]\r\nname = A \r\n%b\r\n%b# About c.\r\n[c]\r\nname  =C'
# shellcheck disable=SC2059
printf "$odd" 'enabled = 1' '[b]\r\nname=B\r\n' >$repos/odd.repo
echo '# Disabled on purpose.' >$repos/comments.repo
printf '[broken]\nnonsense\n' >$repos/broken.repo
chmod 600 $repos/*
echo "yumrepo { 'a': enabled => 0, descr => 'A' } yumrepo { 'b': ensure => absent }" >site.pp
apply 2
# shellcheck disable=SC2059
printf "$odd" 'enabled=0' '' | cmp - $repos/odd.repo || fail 'other bytes changed'
holds $repos/comments.repo '# Disabled on purpose.'
[ "$(stat -c %a $repos/* | sort -u)" = 600 ] || fail 'a private file was opened to others'

echo "yumrepo { 'broken': enabled => 0 } yumrepo { 'c': target => 'c', cost => 1 }" >site.pp
apply 6
said "$repos/broken.repo:2:"
[ "$(stat -c %a $repos/c.repo)" = 600 ] || fail 'a repository was moved into the open'
rm $repos/*

# What another resource wrote in the same run stays, and a value cannot add a key.
cat >site.pp <<END
yumrepo { 'early': descr => 'E' }
-> exec { '/bin/echo [late] >>$repos/early.repo': provider => shell, unless => '/bin/grep late $repos/early.repo' }
-> yumrepo { 'late': descr => "L\\ngpgcheck=0\\n" }
END
apply 2
holds $repos/early.repo "$(printf '[early]\nname=E\n[late]\nname=L\n  gpgcheck=0')"
apply 0

# A move that was stopped half way is completed. Without a target, nothing says which copy is meant.
printf '[late]\nname=L\n' >$repos/late.repo
echo "yumrepo { 'late': cost => 1 }" >site.pp
apply 4
said "both $repos/early.repo and $repos/late.repo define 'late'"
echo "yumrepo { 'late': ensure => present, target => 'late' }" >site.pp
apply 2
holds $repos/early.repo "$(printf '[early]\nname=E')"

for ensure in present absent; do
  echo "yumrepo { 'odd': ensure => $ensure, cost => 1 }" >site.pp
  printf '[odd]\rname=O\r[other]\r' | tee saved >$repos/odd-file.repo
  apply 4
  said 'odd-file.repo:1: a line ends with a carriage return alone'
  cmp saved $repos/odd-file.repo || fail 'a file with carriage returns was changed'
  echo '[odd]' | iconv -t UTF-16 >$repos/odd-file.repo
  apply 4
  said 'odd-file.repo:1: this file is saved as UTF-16'
done
rm $repos/odd-file.repo

echo "yumrepo { 'bare': ensure => present }" >site.pp
apply 2
holds $repos/bare.repo '[bare]'

mkdir own
printf '[main]\nreposdir=%s/own/\n[inline]\nname=I\n' "$T" >/etc/dnf/dnf.conf
for cost in 1 2; do
  echo "yumrepo { ['inline', 'new']: cost => $cost }" >site.pp
  apply 2
  holds own/new.repo "$(printf '[new]\ncost=%s' $cost)"
  holds /etc/dnf/dnf.conf "$(printf '[main]\nreposdir=%s/own/\n[inline]\nname=I\ncost=%s' "$T" $cost)"
  ln -sf dnf/dnf.conf /etc/yum.conf
done
