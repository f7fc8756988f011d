# Private. ZooKeeper's jars and user.
class bigtop::zookeeper::install inherits bigtop {
  $home = bigtop_home('zookeeper', $bigtop::zookeeper_archive, $bigtop::zookeeper_sha256)

  if $bigtop::zookeeper_archive == '' {
    $class_path = [
      '/usr/lib/zookeeper/*', '/usr/lib/zookeeper/lib/*',
      # Debian's own package.
      '/usr/share/java/zookeeper.jar', '/usr/share/java/slf4j-log4j12.jar', '/usr/share/java/log4j-1.2.jar',
    ]
  } else {
    $class_path = ["${home}/lib/*"]
  }

  bigtop::product { 'zookeeper':
    user    => 'zookeeper',
    package => $bigtop::zookeeper_package,
    archive => $bigtop::zookeeper_archive,
    sha256  => $bigtop::zookeeper_sha256,
    home    => $home,
  }
}
