# The HBase master. HDFS must be up on its first run, which makes HBase's directory there.
class bigtop::hbase::master (
  $hdfs_namenode_uri  = $bigtop::hdfs_namenode_uri,
  $zookeeper_ensemble = $bigtop::zookeeper_ensemble,
  $properties         = {},
  $heap               = $bigtop::java_heap,
  $java_options       = [],
) inherits bigtop {
  bigtop::hbase::configuration { 'hbase-master':
    hdfs_namenode_uri  => $hdfs_namenode_uri,
    zookeeper_ensemble => $zookeeper_ensemble,
    properties         => $properties,
    heap               => $heap,
    java_options       => $java_options,
  }

  $shell = shellquote('runuser', '-u', 'hbase', '--', '/etc/bigtop/hbase-master/run', 'org.apache.hadoop.fs.FsShell')
  $root = shellquote($bigtop::hbase_root)
  $digest = sha1("${hdfs_namenode_uri} ${bigtop::hbase_root}")
  $record = "/var/lib/bigtop/hbase-root-${digest}"

  # The record spares each later run a JVM, and lets it succeed while HDFS is down.
  exec { 'make the root of HBase in HDFS':
    command     => "${shell} -mkdir -p ${root} && ${shell} -chown hbase:hbase ${root} && touch ${record}",
    provider    => shell,
    environment => 'HADOOP_USER_NAME=hdfs',
    creates     => $record,
    path        => $bigtop::path,
    require     => Bigtop::Hbase::Configuration['hbase-master'],
  }

  bigtop::daemon { 'hbase-master':
    user      => 'hbase',
    main      => ['org.apache.hadoop.hbase.master.HMaster', 'start'],
    require   => Exec['make the root of HBase in HDFS'],
    subscribe => Bigtop::Hbase::Configuration['hbase-master'],
  }
}
