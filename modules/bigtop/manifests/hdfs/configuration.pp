# Private. All that one HDFS daemon or client reads.
define bigtop::hdfs::configuration ($hdfs_namenode_uri, $properties, $heap, $java_options, $defaults = {}) {
  include bigtop::hdfs::install

  bigtop::launcher { $title:
    product      => 'hadoop',
    class_path   => $bigtop::hdfs::install::class_path,
    log_settings => ['log4j.properties'],
    heap         => $heap,
    java_options => $java_options,
  }

  bigtop::hdfs::site_files { $title:
    hdfs_namenode_uri => $hdfs_namenode_uri,
    defaults          => $defaults,
    properties        => $properties,
  }
}
