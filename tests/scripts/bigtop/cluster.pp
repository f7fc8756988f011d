include bigtop::zookeeper::server
include bigtop::hdfs::namenode, bigtop::hdfs::datanode, bigtop::hdfs::client
include bigtop::hbase::master, bigtop::hbase::regionserver, bigtop::hbase::client
include bigtop::zookeeper::server, bigtop::hdfs::namenode, bigtop::hbase::master
class { 'bigtop::hdfs::secondarynamenode': hdfs_namenode_uri => 'hdfs://nn.example.com:8020/' }
