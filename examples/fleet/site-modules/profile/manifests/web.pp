# @summary nginx, in front of the applications.
class profile::web (
  Hash[String, Hash] $sites,
  Integer            $connections = 512,
) {
  package { 'nginx':
    ensure => installed,
  }
  -> file { '/etc/nginx/nginx.conf':
    content => template('profile/nginx.conf.erb'),
  }
  ~> service { 'nginx':
    ensure => running,
    enable => true,
  }

  $sites.each |$site, $settings| {
    profile::web::site { $site:
      require => Package['nginx'],
      *       => $settings,
    }
  }
}
