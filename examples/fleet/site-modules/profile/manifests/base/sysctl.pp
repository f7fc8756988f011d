# @summary One setting of the kernel.
define profile::base::sysctl (Integer $value) {
  file { "/etc/sysctl.d/60-${title}.conf":
    content => "${title} = ${value}\n",
    notify  => Exec['load sysctl'],
  }
}
