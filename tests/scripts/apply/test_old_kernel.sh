#!/bin/sh
# A run on a kernel as old as RHEL 8's 4.18: strace makes each newer system call fail as it does there.
# needs: strace throwaway vendored
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"
calls=pidfd_open,openat2,close_range,clone3,faccessat2,statx
# shellcheck disable=SC2086  # $settings is a list of words.
old_kernel() {
  exits "$1" bash -c 'ulimit -n 2048; exec "$@" 7</dev/null 1500</dev/null' bash \
    strace -E ASAN_OPTIONS=detect_leaks=0 -f -o trace -e trace=$calls -e inject=$calls:error=ENOSYS \
    "$program" apply $settings site.pp
}
refused() { for call; do grep -q "$call(.*INJECTED" trace || fail "$call was never tried"; done; }

mkdir real
ln -s real link
cat >site.pp <<'END'
Exec { path => '/usr/bin:/bin', provider => shell }
file { "${t}/real/plain": content => 'plain' }
file { "${t}/link/linked": content => 'linked' }
file { "${t}/no/such/file": ensure => absent }
exec { "ls -m /proc/self/fd >${t}/descriptors": creates => "${t}/descriptors" }
END
old_kernel 2
refused openat2 close_range
holds real/plain plain
holds real/linked linked
# The last is the directory that ls is reading.
holds descriptors '0, 1, 2, 3'
old_kernel 0

# A file that is mounted cannot be replaced, so an edit is made in place.
touch outside mounted
cat >site.pp <<'END'
exec { "/bin/mount --bind ${t}/outside ${t}/mounted": }
-> file_line { 'through': path => "${t}/mounted", line => 'through' }
END
old_kernel 2
holds outside through
umount mounted

# Another user's link is still not followed.
mkdir theirs target
ln -s ../target theirs/link
chown -h nobody theirs theirs/link
echo "file { '$T/theirs/link/planted': content => 'x' }" >site.pp
old_kernel 4
missing target/planted

# A command that has closed its output is still waited for, and still timed.
cat >site.pp <<'END'
Exec { path => '/usr/bin:/bin', provider => shell }
exec { 'ends': command => 'exec >&- 2>&-; sleep 0.2; exit 3', returns => 3 }
exec { 'hangs': command => 'exec >&- 2>&-; sleep 1000', timeout => 1 }
END
old_kernel 6
refused pidfd_open
said 'Exec[ends]/returns: executed successfully' 'exceeded timeout'
