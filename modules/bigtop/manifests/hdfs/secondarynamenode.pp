# The secondary NameNode, which folds the NameNode's edit log into checkpoints.
class bigtop::hdfs::secondarynamenode (
  $hdfs_namenode_uri = $bigtop::hdfs_namenode_uri,
  $data_dirs         = bigtop_setting('secondarynamenode_data_dirs', ['/var/lib/bigtop/secondarynamenode']),
  $properties        = {},
  $heap              = $bigtop::java_heap,
  $java_options      = [],
) inherits bigtop {
  $defaults = {
    'dfs.namenode.checkpoint.dir' => regsubst($data_dirs, '^', 'file://'),
    'dfs.namenode.http-address'   => regsubst($hdfs_namenode_uri, '^hdfs://([^:/]+).*$', '\1:9870'),
  }

  bigtop::hdfs::configuration { 'hadoop-hdfs-secondarynamenode':
    hdfs_namenode_uri => $hdfs_namenode_uri,
    defaults          => $defaults,
    properties        => $properties,
    heap              => $heap,
    java_options      => $java_options,
  }

  bigtop::data_folder { $data_dirs:
    user => 'hdfs',
  }

  bigtop::daemon { 'hadoop-hdfs-secondarynamenode':
    user      => 'hdfs',
    main      => ['org.apache.hadoop.hdfs.server.namenode.SecondaryNameNode'],
    require   => Bigtop::Data_folder[$data_dirs],
    subscribe => Bigtop::Hdfs::Configuration['hadoop-hdfs-secondarynamenode'],
  }
}
