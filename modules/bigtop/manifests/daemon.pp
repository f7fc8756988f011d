# Private. Runs `main`, a Java class and its arguments, through the launcher of the same title, as a service.
define bigtop::daemon ($user, $main) {
  $launcher = "/etc/bigtop/${title}/run"
  $logs = "/var/log/bigtop/${title}"

  file { $logs:
    ensure => directory,
    owner  => $user,
    group  => $user,
    mode   => '0755',
    before => Service[$title],
  }

  case $bigtop::service_manager {
    'systemd', '': {
      $definition = "/etc/systemd/system/${title}.service"
      $template = 'bigtop/service.erb'
      $mode = '0644'

      exec { "reload systemd for ${title}":
        command     => 'systemctl daemon-reload',
        path        => $bigtop::path,
        refreshonly => true,
        subscribe   => File[$definition],
        before      => Service[$title],
      }
    }
    'init': {
      $definition = "/etc/init.d/${title}"
      $template = 'bigtop/init.erb'
      $mode = '0755'
    }
    default: {
      fail("bigtop::service_manager must be systemd or init, not '${bigtop::service_manager}'")
    }
  }

  file { $definition:
    ensure  => file,
    content => template($template),
    owner   => 'root',
    group   => 'root',
    mode    => $mode,
  }

  service { $title:
    ensure     => running,
    enable     => true,
    hasrestart => true,
    subscribe  => File[$definition],
  }
}
