#!/bin/sh
# On a full disk each file stays whole, nothing is lost for want of a backup, the next run converges, and no
# refresh is lost.
# needs: throwaway
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"

mkdir disk
mount -t tmpfs -o size=512k tmpfs disk
for name in literal copied suffixed bucketed; do echo "old $name" >"disk/$name"; done
seq 100000 | head -c 100000 >source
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

# The modules' types, with the crontabs and the state on the same disk. Each time there is a little more room.
mkdir shared edited
mount -t tmpfs -o size=1m tmpfs shared
mkdir shared/edited shared/crontabs
mount --bind shared/edited edited
mount --bind shared/crontabs /var/spool/cron/crontabs
# shellcheck source=tests/scripts/apply/editors.sh
. "$here/editors.sh"
settings="$settings --statedir $T/shared/state --rundir $T/run"
# The refreshes wait for a file that does not fit until the end.
cat "$here/editors.pp" - >site.pp <<'END'
file { "${t}/shared/large": content => sprintf('%500000s', $generation) } -> Exec <| |>
END
text_of() { if [ "$1" = cron ]; then crontab -l; else cat "edited/$1"; fi | grep -v '^# HEADER'; }
editors='line linked ini concat host cron augeas'
export FACTER_generation=1
apply 2
for name in $editors; do text_of "$name" >"old-$name"; sed s/generation-1/generation-22/ "old-$name" >"new-$name"; done

FACTER_generation=22
! cat /dev/zero >shared/ballast 2>/dev/null || fail 'the disk did not fill'
# Only the hard-linked file needs no room, and the state is then kept in `rundir`.
apply 6
said 'File_line[linked]/ensure: created' ', 7 failed'
for room in 0 4 4 4 52; do
  truncate -s "-${room}k" shared/ballast
  # shellcheck disable=SC2086  # $settings is a list of words.
  [ "$room" -eq 0 ] || "$program" apply $settings "$T/site.pp" >log 2>&1 || true
  for name in $editors; do
    text_of "$name" >now
    cmp -s now "old-$name" || cmp -s now "new-$name" || fail "$name is neither old nor new"
    holds "loaded/$name" 1
  done
  no_leftovers
done
for name in $editors; do text_of "$name" | cmp -s - "new-$name" || fail "$name was not edited when there was room"; done

rm shared/ballast shared/large
apply 2
for name in $editors; do holds "loaded/$name" 22; done
apply 0
