#!/bin/sh
# On a full disk each file stays whole, nothing is lost for want of a backup, and the next run converges.
# shellcheck source=tests/scripts/apply/common.sh
. "$(dirname "$0")/apply/common.sh"
needs_root "$@"
enter_scratch
trap - EXIT

mkdir disk
mount -t tmpfs -o size=512k tmpfs disk
for name in literal copied suffixed bucketed; do echo "old $name" >"disk/$name"; done
head -c 100000 /dev/urandom >source
cat >site.pp <<'END'
filebucket { 'near': path => "${t}/disk/bucket" }
file { "${t}/disk/literal": content => "new\n" }
file { "${t}/disk/copied": source => "${t}/source" }
file { "${t}/disk/fresh": content => "new\n" }
file { "${t}/disk/suffixed": ensure => absent, backup => '.old' }
file { "${t}/disk/bucketed": ensure => absent, backup => near }
END
! cat /dev/zero >disk/ballast 2>/dev/null || fail 'the disk did not fill'
apply 4 --vardir "$T/disk/var"
said 'No space left on device' '0 changed, 5 failed' 'Could not keep a record'
for name in literal copied suffixed bucketed; do holds "disk/$name" "old $name"; done
missing disk/fresh disk/suffixed.old
no_leftovers

# With a little room, the large file fails halfway.
truncate -s -64k disk/ballast
apply 6
holds disk/copied 'old copied'
no_leftovers

rm disk/ballast
apply 2
cmp source disk/copied || fail 'the copy differs'
holds disk/suffixed.old 'old suffixed'
apply 0
