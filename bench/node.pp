# What an ordinary server's run checks: packages, services under systemd, accounts, guarded commands and files.
$statuses = generate('/usr/bin/dpkg-query', '-W', '-f', "\${db:Status-Status} \${Package}\n").split('\n')
$installed = $statuses.filter |$line| { $line =~ /^installed / }.map |$line| { $line.split(' ')[1] }
package { $installed.unique[0, 200]: ensure => installed }

Integer[1, 40].each |$n| {
  file { "/etc/systemd/system/app${n}.service":
    content => "[Service]\nExecStart=/bin/sleep infinity\n[Install]\nWantedBy=multi-user.target\n",
  }
  ~> service { "app${n}": ensure => running, enable => true }
}

Integer[1, 30].each |$n| {
  group { "team${n}": gid => 7000 + $n }
  user { "member${n}": ensure => present, uid => 7000 + $n, gid => "team${n}", shell => '/bin/bash' }
}

file { '/srv/node': ensure => directory }
Integer[1, 20].each |$n| {
  exec { "/usr/bin/touch /srv/node/made${n}":
    unless  => "/usr/bin/test -e /srv/node/made${n}",
    require => File['/srv/node'],
  }
}
Integer[1, 300].each |$n| {
  file { "/srv/node/conf${n}": content => "setting = ${n}\n", mode => '0640' }
}
