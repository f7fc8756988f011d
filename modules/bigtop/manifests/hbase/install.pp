# Private. HBase's jars and user.
class bigtop::hbase::install inherits bigtop {
  $home = bigtop_home('hbase', $bigtop::hbase_archive, $bigtop::hbase_sha256)

  if $bigtop::hbase_archive == '' {
    $class_path = ['/usr/lib/hbase', '/usr/lib/hbase/lib/*', '/usr/lib/hbase/lib/client-facing-thirdparty/*']
  } else {
    $class_path = [$home, "${home}/lib/*", "${home}/lib/client-facing-thirdparty/*"]
  }

  bigtop::product { 'hbase':
    user    => 'hbase',
    package => $bigtop::hbase_package,
    archive => $bigtop::hbase_archive,
    sha256  => $bigtop::hbase_sha256,
    home    => $home,
  }
}
