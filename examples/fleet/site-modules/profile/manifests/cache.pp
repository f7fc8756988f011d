# @summary memcached, on the host's own address.
class profile::cache (Integer $megabytes = 1024) {
  package { 'memcached':
    ensure => installed,
  }
  -> file { '/etc/memcached.conf':
    content => "-l ${facts['networking']['ip']}\n-m ${megabytes}\n",
  }
  ~> service { 'memcached':
    ensure => running,
    enable => true,
  }
}
