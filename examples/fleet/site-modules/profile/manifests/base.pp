# @summary What every host has.
class profile::base (
  Array[String]         $packages,
  Hash[String, Hash]    $admins,
  Hash[String, Integer] $sysctl,
) {
  contain profile::base::ssh
  contain profile::base::time
  contain profile::base::monitoring

  package { $packages:
    ensure => installed,
  }

  file { '/etc/motd':
    content => epp('profile/motd.epp', { 'role' => $facts['networking']['hostname'].regsubst(/\d+$/, '') }),
  }

  $admins.each |$login, $settings| {
    profile::base::admin { $login:
      * => $settings,
    }
  }

  $sysctl.each |$key, $value| {
    profile::base::sysctl { $key:
      value => $value,
    }
  }

  exec { 'load sysctl':
    command     => '/sbin/sysctl --system',
    refreshonly => true,
  }
}
