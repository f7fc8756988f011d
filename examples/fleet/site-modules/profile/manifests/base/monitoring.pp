# @summary The agent that runs checks.
class profile::base::monitoring (Hash[String, String] $checks) {
  package { 'nrpe':
    ensure => installed,
  }
  -> file { '/etc/nrpe.d':
    ensure  => directory,
    recurse => true,
    purge   => true,
  }

  service { 'nrpe':
    ensure => running,
    enable => true,
  }

  $checks.each |$check, $command| {
    profile::check { $check:
      command => $command,
    }
  }
}
