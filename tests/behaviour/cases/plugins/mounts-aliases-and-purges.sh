# mount_core and mailalias_core, and purging of cron jobs and hosts.
. "${LIB:?}/prelude.sh"
use mount_core mailalias_core host_core cron_core
rm -rf /var/spool/cron /usr/bin/crontab
put /usr/bin/crontab 755 <<'EOF'
#!/bin/sh
table=/var/spool/cron/crontabs/root
if [ "$1" = -l ]; then cat $table; else cat >$table; fi
EOF
printf '%s\n' 'PATH=/bin' '5 4 * * * /bin/by-hand' '0 1 * * * /bin/adopted' '# Puppet Name: stray' '@daily /bin/stray' |
  put /var/spool/cron/crontabs/root
printf '%s\n' '# disks' 'tmpfs /srv/t/old tmpfs defaults 0 0' >/etc/fstab
printf '%s\n' 'postmaster: root' 'old: nobody' >/etc/aliases
echo '192.0.2.1 stray.example.com' >>/etc/hosts
mkdir live 'with space'
manifest <<'EOF'
mount { '/srv/t/live': ensure => mounted, device => 'tmpfs', fstype => 'tmpfs', options => 'size=1m' }
mount { '/srv/t/with space': ensure => present, device => '/dev/none', fstype => 'ext4', options => 'noauto', pass => 2 }
mount { '/srv/t/old': ensure => absent }
mailalias { 'team': recipient => ['ada', '|/bin/sort -u'] }
mailalias { 'old': ensure => absent }
host { 'localhost': ip => '127.0.0.1' }
host { 'foo.example.com': ip => '127.0.1.1' }
cron { 'adopted': command => '/bin/adopted', user => 'root', minute => 0, hour => 1 }
resources { ['host', 'cron']: purge => true }
EOF
apply
apply
show /etc/fstab /etc/aliases /etc/hosts /var/spool/cron/crontabs/root
stat -f -c %T live
