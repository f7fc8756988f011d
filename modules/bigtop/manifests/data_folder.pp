# Private. A daemon's data, in the directory that the title names. The directory above must exist: it is often a mount point.
define bigtop::data_folder ($user) {
  file { $title:
    ensure => directory,
    owner  => $user,
    group  => $user,
    mode   => '0700',
  }
}
