#!/bin/sh
# However a provider rewrites a file, it is whole, old or new, and is still the same file in every other respect.
# needs: throwaway
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"
settings="$settings --modulepath $here/modules"
ways=$here/ways_to_write.txt
seq 50000 | sed 's/.*/new/' >new
mkdir disk
mount -t tmpfs -o size=16m tmpfs disk

writer() { printf "writer { '%s': code => '%s' }\n" "$T/$1" "$2"; }
# writes STATUS PATH CODE
writes() { writer "$2" "$3" >site.pp; apply "$1"; }
is_new() { for path; do cmp -s new "$path" || fail "$path is not the new file"; done; }
is_old() { for path; do holds "$path" old; done; }
make_old() { for path; do echo old >"$path"; done; }
fill_disk() { ! cat /dev/zero >disk/ballast 2>/dev/null || fail 'the disk did not fill'; truncate -s -64k disk/ballast; }
identity() { python3 -c 'import os, sys
for path in sys.argv[1:]:
    status = os.stat(path)
    print(status.st_mode, status.st_uid, status.st_gid, status.st_nlink,
          [(name, os.getxattr(path, name)) for name in sorted(os.listxattr(path))])' "$@"; }
# set_acl KIND PATH: lets user 1234 read.
set_acl() { python3 -c 'import os, struct, sys
entries = [(1, 6, -1), (2, 4, 1234), (4, 0, -1), (16, 4, -1), (32, 0, -1)]
os.setxattr(sys.argv[2], "system.posix_acl_" + sys.argv[1],
            struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries))' "$@"; }

# Every way, on a full disk and then with room.
while read -r name code; do
  make_old "disk/$name.conf"
  chown 12:34 "disk/$name.conf"
  set_acl access "disk/$name.conf"
  writer "disk/$name.conf" "$code"
done <"$ways" >site.pp
python3 -c 'import glob, os; [os.setxattr(path, "trusted.note", b"kept") for path in glob.glob("disk/*.conf")]'
identity disk/*.conf >before
fill_disk
apply 4
said "0 changed, $(wc -l <"$ways") failed" "No space left on device - $T/disk/block.conf"
is_old disk/*.conf
no_leftovers
writes 4 disk/fresh 'File.write(path, text)'
missing disk/fresh
rm disk/ballast
while read -r name code; do writer "disk/$name.conf" "$code"; done <"$ways" >site.pp
apply 2
is_new disk/*.conf
identity disk/*.conf | cmp -s before - || fail 'an owner, mode or extended attribute was lost'
no_leftovers

# Every way, killed halfway: the kernel ends a process that writes beyond its limit.
while read -r name code; do
  make_old "disk/$name.conf"
  writes 153 "disk/$name.conf" "Process.setrlimit(:CORE, 0); Process.setrlimit(:FSIZE, 100_000); $code" </dev/null
  is_old "disk/$name.conf"
done <"$ways"
while read -r name code; do writer "disk/$name.conf" "$code"; done <"$ways" >site.pp
apply 2
no_leftovers
rm disk/*.conf

# An exception, wherever it finds the file.
make_old disk/block disk/open disk/ensured disk/timed disk/shown disk/swallowed disk/rescued
{
  writer disk/block 'File.open(path, "w") { |f| f.write(text); raise "no" }'
  writer disk/open 'File.open(path, "w").write(text); raise "no"'
  writer disk/ensured 'f = File.open(path, "w"); begin; f.write(text); raise "no"; ensure; f.close; end'
  writer disk/timed 'Timeout.timeout(0.01) { File.open(path, "w") { |f| f.write(text); sleep } }'
  writer disk/shown 'File.open(path, "w") { |f| f.write(text); f.flush; system("false", exception: true) }'
  writer disk/unborn 'File.open(path, "w") { |f| f.write(text); f.flush; system("false", exception: true) }'
  writer disk/swallowed 'File.open(path, "w") { |f| f.write(text); raise "no" } rescue nil'
  writer disk/rescued 'f = File.open(path, "w"); begin; raise "no"; rescue; f.write(text); f.close; end'
} >site.pp
apply 6
said '2 changed, 6 failed'
is_old disk/block disk/open disk/ensured disk/timed disk/shown disk/swallowed
is_new disk/rescued
missing disk/unborn
no_leftovers
rm disk/*

# A provider that saves only in `flush` has had its change logged by then.
writes 6 disk/unsaved 'def resource.flush = raise("no room")'
said 'the changes just reported may not have been saved: ' 'no room'

# Files with other names.
make_old disk/target disk/first disk/mounted disk/lent disk/contained point view inside
ln -s target disk/link
ln -s made disk/dangling
ln disk/first disk/second
mount --bind disk/mounted point
mount --bind disk/lent view
mkfifo ready
unshare --mount --propagation unchanged sh -c 'mount --bind disk/contained inside && echo >ready && exec sleep 600' &
container=$!
read -r _ <ready
for name in disk/first point; do writer $name 'File.write(path, text)'; done >site.pp
fill_disk
apply 4
is_old disk/first disk/second point
rm disk/ballast
for name in disk/link disk/dangling disk/first point disk/lent disk/contained; do
  writer $name 'File.write(path, text)'
done >site.pp
apply 2
is_new disk/target disk/made disk/second disk/mounted view "/proc/$container/root$T/inside"
[ -L disk/link ] || fail 'the link was replaced'
kill $container

# killed_in_place PATH: leaves a short text with the tail of the old one.
killed_in_place() {
  writer "$1" 'File.write(path, "short\n")' >site.pp
  # shellcheck disable=SC2086  # $settings is a list of words.
  ! strace -o /dev/null -P "$T/$1" -e inject=ftruncate:signal=KILL "$program" apply $settings site.pp >log 2>&1 ||
    fail 'the run was not killed'
  ! cmp -s new "$1" || fail 'the kill came too early to show anything'
  echo "notify { 'unrelated': }" >site.pp
}
for name in disk/first point; do
  killed_in_place $name
  apply 0 --noop
  said "Would have restored $T/$name"
  ! cmp -s new $name || fail 'a no-op run wrote'
  apply 2
  said "Restored $T/$name"
  is_new $name
done
killed_in_place disk/first
echo mended >disk/first
apply 2
holds disk/second mended
said 'has changed since a run was stopped'
is_new var/state/overwrites/*.old

make_old disk/shown
writes 137 disk/shown 'File.open(path, "w") { |f| f.write("half"); f.flush; system("kill -9 #{$$}") }'
echo "notify { 'unrelated': }" >site.pp
apply 2
is_old disk/shown
rm -f disk/.bunraku-*

# libaugeas.
for name in disk/first point; do
  echo 'A=1' >$name
  echo "augeas { '$name': incl => '$T/$name', lens => 'Shellvars.lns', changes => 'set A 2' }"
done >site.pp
set_acl access disk/first
identity disk/first >before
apply 2
holds disk/second A=2
holds disk/mounted A=2
identity disk/first | cmp -s before - || fail 'augeas lost an access list'
[ -z "$(find . -name '*.augnew*')" ] || fail 'augeas left a file'

# A user who may write a file, but not its directory, or not give a new file its owner.
install -d -o nobody var-of-nobody disk/own
make_old disk/lent-to-nobody disk/own/roots disk/own/read-only
chmod 666 disk/lent-to-nobody disk/own/roots
chown nobody: disk/own/read-only
chmod 444 disk/own/read-only
chmod 755 disk
identity disk/lent-to-nobody disk/own/* >before
{
  writer disk/lent-to-nobody 'File.write(path, text)'
  writer disk/own/roots 'File.write(path, text)'
  writer disk/own/read-only 'begin; File.write(path, "x"); raise; rescue Errno::EACCES; end
    Puppet::Util.replace_file(path, nil) { |f| f << text }'
} >site.pp
# The capability lets the user read the program wherever it was built.
# shellcheck disable=SC2086  # $settings is a list of words.
apply_as_nobody() {
  HOME=$T/var-of-nobody setpriv --reuid nobody --regid nogroup --clear-groups --inh-caps +dac_read_search \
    --ambient-caps +dac_read_search "$program" apply $settings --vardir "$T/var-of-nobody" site.pp >log 2>&1 || true
}
apply_as_nobody
said '3 changed, 0 failed'
is_new disk/lent-to-nobody disk/own/*
identity disk/lent-to-nobody disk/own/* | cmp -s before - || fail "another user's run changed an owner or mode"

# An owner that such a user cannot give fails the resource.
cat >site.pp <<END
file { '$T/disk/own/given': content => 'x', owner => root }
file { '$T/disk/own/read-only': owner => root }
file { '$T/disk/own/kept': content => 'x', owner => nobody }
END
apply_as_nobody
said '1 changed, 2 failed' "cannot set the ownership of $T/disk/own/given"
missing disk/own/given

# What must go on working as it does in plain Ruby. Each line raises if it does not.
mkdir disk/inheriting
make_old disk/inheriting/plain disk/handed disk/peeked disk/appended disk/guarded disk/lock disk/checked disk/followed
set_acl default disk/inheriting
identity disk/inheriting/plain >before
touch disk/inheriting/model
mkfifo disk/pipe
timeout 100 cat disk/pipe >piped &
reader=$!
exec 7>>disk/followed
install -d -o 12 -g 34 disk/home
install -o 12 -g 34 /dev/null disk/home/keys
ln disk/home/keys disk/home/keys2
useradd --uid 12 --non-unique borrowed 2>log
{
  writer disk/inheriting/plain 'File.write(path, text)'
  writer disk/inheriting/fresh 'File.write(path, text)'
  writer disk/pipe 'File.write(path, text)'
  writer null 'File.write("/dev/null", text); File.write("/dev/full", "x") rescue next; raise "written"'
  writer proc 'File.write("/proc/sys/kernel/domainname", "written\n")'
  writer stdout 'File.open("/dev/stdout", "a") { |f| f.puts("on standard output") }'
  writer disk/appended 'File.open(path, "a") { |f| f.puts("more") }'
  writer disk/followed 'File.write(path, "")'
  writer disk/handed 'File.open(path, "w") { |f| f << text; f.flush; system("cmp", "new", f.path, exception: true) }'
  writer disk/executed 'File.open(path, "w") { |f| f << text; f.flush; Puppet::Util::Execution.execute(["cmp", "new", path]) }'
  writer disk/redirected 'File.open(path, "w") { |f| system("cat", "new", out: f) }'
  writer disk/peeked 'File.open(path, "w") { |f| f << "a"; f.flush; File.read(path) == "a" or raise; f.rewind; f << text }'
  writer disk/moved 'File.open("#{path}.tmp", "w") { |f| f << text; f.flush; File.rename(f.path, path) }'
  writer disk/private 'File.open(path, "w") { |f| f.chmod(0o600); f.chown(12, 34); f << text }'
  writer disk/temp 'Tempfile.create { |t| File.write(t.path, text); t.read == text or raise }'
  writer disk/scratch 'Dir.mktmpdir { |d| File.open("#{d}/x", "w").write("x") }'
  writer disk/lock 'File.open(path, "w") { |f| f.flock(File::LOCK_EX); raise if system("flock", "-n", path, "true") }'
  writer disk/new-lock 'File.open(path, "w") { |f| f.flock(File::LOCK_EX); raise if system("flock", "-n", path, "true") }'
  writer disk/guarded 'File.open(path) { |l| l.flock(File::LOCK_EX); File.write(path, text); File.identical?(l, path) or raise }'
  writer disk/none/x 'begin; File.write(path, text); raise; rescue Errno::ENOENT; end'
  writer disk/checked 'Puppet::Util.replace_file(path, nil, validate_callback: ->(staged) {
    system("cmp", "new", staged, exception: true); File.read(path) == "old\n" or raise }) { |f| f << text }'
  writer disk/home/keys 'Puppet::Util::SUIDManager.asuser(12, 34) { File.write(path, text); File.write("#{path}3", text) }'
  writer disk/emptied 'File.write(path, text); File.truncate(path, 0)'
  writer disk/seen-empty 'File.write(path, text); File.truncate(path, 0); system("test ! -s #{path}", exception: true)'
  writer disk/read-empty 'File.write(path, text); File.truncate(path, 0); File.read(path) == "" or raise'
  writer disk/refilled 'File.write(path, "x"); File.open(path, "a") { |f| File.truncate(path, 0); f << text }'
  writer disk/forked 'Process.wait(fork { File.write(path, text); exit!(0) })'
  writer disk/latin 'File.write(path + "\xE9", text)'
} >site.pp
apply 2
wait $reader
is_new piped disk/inheriting/plain disk/handed disk/executed disk/redirected disk/peeked disk/moved disk/guarded
holds disk/emptied ''
is_new disk/refilled disk/checked disk/home/keys2 disk/home/keys3 disk/forked disk/latin?
holds /proc/sys/kernel/domainname written
said 'on standard output'
holds disk/appended "$(printf 'old\nmore')"
echo later >&7
holds disk/followed later
[ "$(stat -c %a:%u:%g disk/private disk/home/keys3 | xargs)" = '600:12:34 644:12:34' ] || fail 'a new file is wrong'
identity disk/inheriting/plain | cmp -s before - || fail "an old file took on its directory's access list"
[ "$(identity disk/inheriting/fresh)" = "$(identity disk/inheriting/model)" ] || fail 'a new file did not'
flock -n disk/lock true || fail 'a lock was kept'
no_leftovers
[ -z "$(find var/state/overwrites -name '*.undo')" ] || fail 'a copy was left'
