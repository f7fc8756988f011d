bigtop::zookeeper_ensemble: [zk1.example.com, foo.example.com, zk3.example.com]
bigtop::hdfs_namenode_uri: hdfs://head.example.com:8020/
bigtop::hdfs_site:
  dfs.replication: '2'
  dfs.odd: a<b & c=d
bigtop::hbase_site:
  hbase.regionserver.handler.count: '5'
bigtop::hadoop_archive: https://mirror.example.com/hadoop-3.4.2.tar.gz
bigtop::hbase_archive: puppet:///modules/site/hbase.tar.gz
