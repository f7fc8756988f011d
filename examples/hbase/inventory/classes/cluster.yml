# What every host of the cluster knows. `try` writes the class `archives`, which says where the software is.
classes:
  - archives
parameters:
  bigtop::zookeeper_ensemble: [head.example.com, worker1.example.com, worker2.example.com]
  bigtop::hdfs_namenode_uri: hdfs://head.example.com:8020/
  bigtop::hdfs_site:
    dfs.replication: 2
  bigtop::hbase_site:
    # The default log writer depends on the insides of one version of HDFS.
    hbase.wal.provider: filesystem
  # Ten JVMs share one machine here, and its Java.
  bigtop::java_package: ''
  bigtop::java_heap: 512m
  bigtop::java_options: ['-XX:+UseSerialGC', '-XX:TieredStopAtLevel=1']
