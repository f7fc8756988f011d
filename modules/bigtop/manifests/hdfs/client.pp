# Settings for programs that use HDFS, in /etc/bigtop/hdfs-client.
class bigtop::hdfs::client (
  $hdfs_namenode_uri = $bigtop::hdfs_namenode_uri,
  $properties        = {},
  $heap              = $bigtop::java_heap,
  $java_options      = [],
) inherits bigtop {
  bigtop::hdfs::configuration { 'hdfs-client':
    hdfs_namenode_uri => $hdfs_namenode_uri,
    properties        => $properties,
    heap              => $heap,
    java_options      => $java_options,
  }

  bigtop::profile { 'hadoop':
    variable => 'HADOOP_CONF_DIR',
    folder   => '/etc/bigtop/hdfs-client',
    archive  => $bigtop::hadoop_archive,
    sha256   => $bigtop::hadoop_sha256,
  }
}
