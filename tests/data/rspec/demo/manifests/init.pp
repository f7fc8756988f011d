# A resource for each thing that a matcher can ask.
class demo (String $greeting = 'default', Demo::Port $port = 80, Any $extra = undef) {
  package { 'server': ensure => installed, name => 'demo-server' }
  -> file { '/etc/demo': ensure => directory }
  file { 'config':
    path    => '/etc/demo/demo.conf',
    content => "greeting ${greeting}\nport ${port}\n",
    mode    => '0644',
    notify  => Service['demo'],
  }
  file { '/etc/demo/secret': content => Sensitive('hidden'), mode => '0644' }
  service { 'demo': ensure => running, enable => true }
  service { 'other': alias => 'daemon' }
  exec { 'reload': command => '/bin/true', user => 'demo', subscribe => Service['demo'], path => ['/bin', '/sbin'] }
  notify { 'extra': message => $extra, require => Exec['reload'] }
  notify { 'later': message => Deferred('join', [['a', 'b'], '-']) }
  demo::site { 'one': require => Package['server'] }
  demo_key { 'first': file => '/etc/demo/secret' }
  @notify { 'virtual': }
  @@notify { 'exported': message => $facts['networking']['fqdn'] }
}
