# Settings for programs that use HBase, in /etc/bigtop/hbase-client.
class bigtop::hbase::client (
  $hdfs_namenode_uri  = $bigtop::hdfs_namenode_uri,
  $zookeeper_ensemble = $bigtop::zookeeper_ensemble,
  $properties         = {},
  $heap               = $bigtop::java_heap,
  $java_options       = [],
) inherits bigtop {
  bigtop::hbase::configuration { 'hbase-client':
    hdfs_namenode_uri  => $hdfs_namenode_uri,
    zookeeper_ensemble => $zookeeper_ensemble,
    properties         => $properties,
    heap               => $heap,
    java_options       => $java_options,
  }

  bigtop::profile { 'hbase':
    variable => 'HBASE_CONF_DIR',
    folder   => '/etc/bigtop/hbase-client',
    archive  => $bigtop::hbase_archive,
    sha256   => $bigtop::hbase_sha256,
  }
}
