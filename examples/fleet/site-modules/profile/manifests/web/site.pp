# @summary One virtual host.
define profile::web::site (Integer $backend) {
  file { "/var/log/nginx/${title}":
    ensure => directory,
  }
  -> file { "/etc/nginx/conf.d/${title}.conf":
    content => epp('profile/site.conf.epp', { 'site' => $title, 'backend' => $backend }),
    notify  => Service['nginx'],
  }

  file { "/etc/logrotate.d/nginx-${title}":
    content => "/var/log/nginx/${title}/*.log {\n  daily\n  rotate 14\n}\n",
  }
}
