# An HDFS DataNode.
class bigtop::hdfs::datanode (
  $hdfs_namenode_uri = $bigtop::hdfs_namenode_uri,
  $data_dirs         = bigtop_setting('datanode_data_dirs', ['/var/lib/bigtop/datanode']),
  $properties        = {},
  $heap              = $bigtop::java_heap,
  $java_options      = [],
) inherits bigtop {
  $defaults = { 'dfs.datanode.data.dir' => regsubst($data_dirs, '^', 'file://') }

  bigtop::hdfs::configuration { 'hadoop-hdfs-datanode':
    hdfs_namenode_uri => $hdfs_namenode_uri,
    defaults          => $defaults,
    properties        => $properties,
    heap              => $heap,
    java_options      => $java_options,
  }

  bigtop::data_folder { $data_dirs:
    user => 'hdfs',
  }

  bigtop::daemon { 'hadoop-hdfs-datanode':
    user      => 'hdfs',
    main      => ['org.apache.hadoop.hdfs.server.datanode.DataNode'],
    require   => Bigtop::Data_folder[$data_dirs],
    subscribe => Bigtop::Hdfs::Configuration['hadoop-hdfs-datanode'],
  }
}
