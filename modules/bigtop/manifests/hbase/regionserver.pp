# An HBase region server.
class bigtop::hbase::regionserver (
  $hdfs_namenode_uri  = $bigtop::hdfs_namenode_uri,
  $zookeeper_ensemble = $bigtop::zookeeper_ensemble,
  $properties         = {},
  $heap               = $bigtop::java_heap,
  $java_options       = [],
) inherits bigtop {
  bigtop::hbase::configuration { 'hbase-regionserver':
    hdfs_namenode_uri  => $hdfs_namenode_uri,
    zookeeper_ensemble => $zookeeper_ensemble,
    properties         => $properties,
    heap               => $heap,
    java_options       => $java_options,
  }

  bigtop::daemon { 'hbase-regionserver':
    user      => 'hbase',
    main      => ['org.apache.hadoop.hbase.regionserver.HRegionServer', 'start'],
    subscribe => Bigtop::Hbase::Configuration['hbase-regionserver'],
  }
}
