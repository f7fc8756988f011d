# Private. All that one HBase daemon or client reads.
define bigtop::hbase::configuration ($hdfs_namenode_uri, $zookeeper_ensemble, $properties, $heap, $java_options) {
  include bigtop::hbase::install

  $defaults = {
    'hbase.cluster.distributed'           => true,
    'hbase.rootdir'                       => regsubst($hdfs_namenode_uri, '/?$', $bigtop::hbase_root),
    'hbase.zookeeper.quorum'              => $zookeeper_ensemble,
    'hbase.zookeeper.property.clientPort' => $bigtop::zookeeper_port,
  }
  # HBase reaches into these parts of the JDK. Java 8, which has no modules, is told to ignore the options.
  $opened = [
    'java.io', 'java.lang', 'java.lang.reflect', 'java.nio', 'java.util', 'java.util.concurrent', 'jdk.internal.ref', 'sun.nio.ch',
  ]
  $exported = ['java.base/jdk.internal.misc', 'java.base/sun.net.dns', 'java.base/sun.net.util', 'java.security.jgss/sun.security.krb5']
  $jdk_options = [
    '-XX:+IgnoreUnrecognizedVMOptions',
    '-Dorg.apache.hbase.thirdparty.io.netty.tryReflectionSetAccessible=true',
    regsubst($opened, '^(.+)$', '--add-opens=java.base/\1=ALL-UNNAMED'),
    regsubst($exported, '^(.+)$', '--add-exports=\1=ALL-UNNAMED'),
  ]

  bigtop::launcher { $title:
    product      => 'hbase',
    class_path   => $bigtop::hbase::install::class_path,
    log_settings => ['log4j2.properties'],
    heap         => $heap,
    java_options => [$jdk_options, $java_options],
  }

  # HBase is a client of HDFS, and a client chooses such things as the number of replicas.
  bigtop::hdfs::site_files { $title:
    hdfs_namenode_uri => $hdfs_namenode_uri,
  }

  bigtop::site_file { "/etc/bigtop/${title}/hbase-site.xml":
    layers => [$defaults, $bigtop::hbase_site, $properties],
  }
}
