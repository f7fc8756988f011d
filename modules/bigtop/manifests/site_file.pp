# Private. One of Hadoop's XML files, whose path is the title. `layers` are hashes of properties: a later one wins.
define bigtop::site_file ($layers) {
  file { $title:
    ensure  => file,
    content => template('bigtop/site.xml.erb'),
    owner   => 'root',
    group   => 'root',
    mode    => '0644',
  }
}
