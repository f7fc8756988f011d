# One kind of file in the place of another, checksums of all sorts, several sources, and a mirror of links.
. "${LIB:?}/prelude.sh"
for name in one/a one/both two/b two/both; do echo "$name" | put /srv/from/$name; done
ln -s a /srv/from/one/link
for name in to-dir by-value stale-value by-lite by-mtime kept-mode; do echo old >$name; done
touch -d 2001-01-01 by-mtime
touch -d 2000-01-01 /srv/from/two/b
chmod 2750 kept-mode
chown daemon:users kept-mode
echo x | put to-file/inner
echo x | put to-file-forced/inner
echo x | put saved/inner
echo x | put rmdirs/old/young
mkfifo pipe
mkdir present-dir
manifest <<'EOF'
file {
  '/srv/t/to-dir': ensure => directory, backup => '.bak';
  '/srv/t/to-file': content => "new\n";
  '/srv/t/to-file-forced': content => "new\n", force => true;
  '/srv/t/saved': ensure => absent, force => true, backup => true;
  '/srv/t/pipe': ensure => file;
  '/srv/t/present-dir': ensure => present, content => 'x';
  '/srv/t/kept-mode': content => "new\n";
  '/srv/t/by-value': ensure => file, source => '/srv/from/one/a', checksum_value => sha256("one/a\n");
  '/srv/t/new-by-value': ensure => file, source => '/srv/from/one/a', checksum_value => sha256("one/a\n");
  '/srv/t/stale-value': ensure => file, source => '/srv/from/one/a', checksum_value => sha256('other');
  '/srv/t/by-lite': source => '/srv/from/one/a', checksum => md5lite;
  '/srv/t/by-mtime': source => '/srv/from/two/b', checksum => mtime;
  '/srv/t/all': source => ['/srv/from/one', '/srv/from/none', '/srv/from/two'], recurse => true, sourceselect => all;
  '/srv/t/followed': source => '/srv/from/one', recurse => true, links => follow;
  '/srv/t/mirror': target => '/srv/from', recurse => true;
  '/srv/t/too-many': source => '/srv/from', recurse => true, max_files => 2;
  '/srv/t/gone': ensure => absent, source => '/srv/from/none';
  '/srv/t/special': ensure => file, mode => 'ug+s,o+t,g=u';
}
tidy { '/srv/t/rmdirs': matches => ['old', 'young'], recurse => true, rmdirs => true }
EOF
# A departure: Puppet would remove `old` even if `young` did not match, and bunraku would not (scripts/apply-removals.sh).
apply --noop
apply
tree
show all/both by-value stale-value by-mtime saved.puppet-bak/inner to-dir.bak
