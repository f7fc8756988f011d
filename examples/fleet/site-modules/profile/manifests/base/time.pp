# @summary Keeps the clock.
class profile::base::time (
  Array[String, 1] $servers = ['pool.ntp.org'],
  String           $config  = '/etc/chrony/chrony.conf',
) {
  package { 'chrony':
    ensure => installed,
  }
  -> file { $config:
    content => template('profile/chrony.conf.erb'),
  }
  ~> service { 'chronyd':
    ensure => running,
    enable => true,
  }
}
