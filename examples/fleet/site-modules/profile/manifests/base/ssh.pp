# @summary The SSH server.
class profile::base::ssh (String $service = 'sshd') {
  package { 'openssh-server':
    ensure => installed,
  }
  -> file { '/etc/ssh/sshd_config':
    source => 'puppet:///modules/profile/sshd_config',
    mode   => '0600',
  }
  ~> service { 'sshd':
    ensure => running,
    name   => $service,
    enable => true,
  }
}
