# Doubled edges, events from recursion, audits, odd messages, aliases and merged warnings.
. "${LIB:?}/prelude.sh"
echo a | put /srv/from/a
echo b | put /srv/from/sub/b
echo old >watched
manifest <<'EOF'
Exec { provider => shell, refreshonly => true }
file { '/srv/t/one': ensure => file, notify => Exec['doubled'] }
exec { 'doubled': command => 'true', subscribe => File['/srv/t/one/'] }
file { '/srv/t/tree': source => '/srv/from', recurse => true } ~> exec { 'after tree': command => 'true' }
file { 'watched': path => '/srv/t/watched', audit => [content, owner, mode, type], mode => '0644' }
exec { 'after audit': command => 'true', subscribe => File['/srv/t/watched'] }
class hollow { }
include hollow
File['/srv/t/one'] ~> Class['hollow'] ~> exec { 'after hollow': command => 'true' }
notify {
  'list': message => ['a', 'b'];
  'nested': message => [['a', 'b']];
  'number': message => 1.5;
  'false': message => false;
  'quoted': message => "it's\t\$x";
  'reference': message => File['/srv/t/one'];
  'placed': withpath => true;
}
define named () { notify { "in ${title}": } }
notify { 'after the alias': require => Named['nickname'] }
named { 'x': alias => 'nickname' }
EOF
apply
echo new >watched
chown daemon watched
chmod 600 watched
apply --tags file,exec
data $REPORT 'd["resource_statuses"]["File[watched]"]["events"].map { |e| e.except("time") }'
manifest <<'EOF'
class broken { exec { '/bin/false': } }
class held { notify { ['h1', 'h2']: } }
include broken, held
Class['broken'] -> Class['held']
notify { 'direct': require => Exec['/bin/false'] }
EOF
apply --merge_dependency_warnings
