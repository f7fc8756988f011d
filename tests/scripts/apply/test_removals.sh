#!/bin/sh
# What tidy and purge spare, and that only a removal which happened is reported.
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"

# old PATH...: files, and the directories that hold them, from a month ago.
old() {
  for path; do mkdir -p "$(dirname "$path")"; echo old >"$path"; done
  find d -exec touch -d '30 days ago' {} +
}
remaining() { [ "$(cd d && find . -mindepth 1 -printf '%P\n' | sort | xargs)" = "$*" ] || fail "d holds: $(find d)"; }

old d/stale/sub/x d/mixed/x d/mixed/sub/fresh d/managed/file d/awaited/x d/copied/x d/copied/stray d/refilled/x d/rewritten/x
touch d/mixed/sub/fresh
mkdir from
echo old >from/x
cat >site.pp <<'END'
exec { 'meanwhile': command => "/bin/sh -c 'echo >${t}/d/refilled/new; echo new >${t}/d/rewritten/x'" }
tidy { "${t}/d": age => '1w', type => mtime, recurse => true, rmdirs => true }
file { ["${t}/d/managed/file", "${t}/d/awaited/new"]: ensure => file }
file { "${t}/d/copied": source => "${t}/from", recurse => remote }
END
apply 0 --noop
said "File[$T/d/stale]/ensure: current_value 'directory', should be 'absent' (noop)"
apply 2
remaining awaited awaited/new copied copied/x managed managed/file mixed mixed/sub mixed/sub/fresh refilled refilled/new \
  rewritten rewritten/x
[ "$(grep -c 'ensure: removed' log)" -eq 7 ] || fail 'what stayed was reported as removed'

# A directory whose entries lie below the depth, or do not match, is not empty.
rm -r d
old d/deep/x d/other/x.log
mkdir d/empty
cat >site.pp <<'END'
tidy { "${t}/d": recurse => 1, rmdirs => true }
tidy { "${t}/d/other": recurse => true, rmdirs => true, matches => ['other', '*.tmp'] }
END
apply 2
remaining deep deep/x other other/x.log

# What goes is first put in the filebucket that `backup` names.
cat >site.pp <<'END'
filebucket { 'kept': path => "${t}/bucket" }
tidy { "${t}/d/other": recurse => true, backup => 'kept' }
END
apply 2
missing d/other/x.log
holds "$(find bucket -name contents)" old

# A file that a later resource generates is managed too.
if [ -d "${program%/bin/*}/lib/bunraku/vendor_modules" ]; then
  cat >site.pp <<'END'
tidy { "${t}/d/deep": recurse => true }
concat { "${t}/d/deep/x": }
concat::fragment { 'x': target => "${t}/d/deep/x", content => "old\n" }
END
  apply 0
  holds d/deep/x old
fi

# A forced purge keeps the unmanaged directory of a managed file.
rm -r d
old d/sub/managed d/sub/stray d/gone/x
cat >site.pp <<'END'
file { "${t}/d": ensure => directory, recurse => true, purge => true, force => true }
file { "${t}/d/sub/managed": ensure => file }
END
apply 2
remaining sub sub/managed
holds d/sub/managed old
apply 0

# Without `force` a directory stays as it is: no event, no refresh, and not the mode of the purge.
rm -r d
mkdir -p d/purged/sub d/absent
chmod 700 d/purged/sub
cat >site.pp <<'END'
file { "${t}/d/absent": ensure => absent }
file { "${t}/d/purged": ensure => directory, recurse => true, purge => true, mode => '0755' }
exec { "/bin/touch ${t}/refreshed": refreshonly => true, subscribe => File["${t}/d/absent", "${t}/d/purged"] }
END
for flag in --noop --no-noop; do
  apply 0 $flag
  said "File[$T/d/absent]: Not removing directory" "File[$T/d/purged/sub]: Not removing directory"
  ! grep -q '/ensure\|/mode\|refresh' log || fail 'there was an event'
done
missing refreshed
remaining absent purged purged/sub
