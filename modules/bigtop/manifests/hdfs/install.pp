# Private. Hadoop's jars and user.
class bigtop::hdfs::install inherits bigtop {
  $home = bigtop_home('hadoop', $bigtop::hadoop_archive, $bigtop::hadoop_sha256)

  if $bigtop::hadoop_archive == '' {
    $class_path = [
      '/usr/lib/hadoop/lib/*', '/usr/lib/hadoop/*',
      '/usr/lib/hadoop-hdfs', '/usr/lib/hadoop-hdfs/lib/*', '/usr/lib/hadoop-hdfs/*',
    ]
  } else {
    $class_path = [
      "${home}/share/hadoop/common/lib/*", "${home}/share/hadoop/common/*",
      "${home}/share/hadoop/hdfs", "${home}/share/hadoop/hdfs/lib/*", "${home}/share/hadoop/hdfs/*",
    ]
  }

  bigtop::product { 'hadoop':
    user    => 'hdfs',
    package => $bigtop::hadoop_package,
    archive => $bigtop::hadoop_archive,
    sha256  => $bigtop::hadoop_sha256,
    home    => $home,
  }
}
