# @summary Something to monitor.
define profile::check (String $command) {
  file { "/etc/nrpe.d/${title}.cfg":
    content => "command[${title}]=/usr/lib/nagios/plugins/${command}\n",
    notify  => Service['nrpe'],
  }
}
