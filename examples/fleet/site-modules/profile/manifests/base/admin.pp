# @summary An account that may use sudo.
define profile::base::admin (
  Integer $uid,
  String  $shell = '/bin/bash',
) {
  group { $title:
    gid => $uid,
  }

  user { $title:
    uid   => $uid,
    gid   => $title,
    shell => $shell,
  }

  file { ["/home/${title}", "/home/${title}/.ssh"]:
    ensure => directory,
    owner  => $title,
    group  => $title,
    mode   => '0700',
  }

  file { "/etc/sudoers.d/${title}":
    content => "${title} ALL=(ALL) ALL\n",
    mode    => '0440',
  }
}
