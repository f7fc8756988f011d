# Private. The directory /etc/bigtop/TITLE, with logging set up and the script `run`, which starts a Java class of one
# product with that directory's settings. Each daemon has its own, so that a change restarts only those that it concerns.
define bigtop::launcher ($product, $class_path, $log_settings, $heap, $java_options) {
  $folder = "/etc/bigtop/${title}"
  $java = $bigtop::java_command
  $options = [$bigtop::java_options, $java_options]

  file { $folder:
    ensure  => directory,
    owner   => 'root',
    group   => 'root',
    mode    => '0755',
    require => Bigtop::Product[$product],
  }

  $log_paths = regsubst($log_settings, '^', "${folder}/")
  bigtop::log_settings { $log_paths: }

  file { "${folder}/run":
    ensure  => file,
    content => template('bigtop/run.erb'),
    owner   => 'root',
    group   => 'root',
    mode    => '0755',
  }
}
