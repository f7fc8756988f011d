# Private. A logging library's settings file, whose path is the title.
define bigtop::log_settings () {
  file { $title:
    ensure  => file,
    content => file(regsubst($title, '^.*/', 'bigtop/')),
    owner   => 'root',
    group   => 'root',
    mode    => '0644',
  }
}
