# Private. Hadoop's settings in /etc/bigtop/TITLE: the cluster's, over `defaults` and under `properties`.
define bigtop::hdfs::site_files ($hdfs_namenode_uri, $defaults = {}, $properties = {}) {
  if $hdfs_namenode_uri !~ /^hdfs:\/\/[^\/]+\/?$/ {
    fail("hdfs_namenode_uri must be like hdfs://nn.example.com:8020/, not '${hdfs_namenode_uri}'")
  }
  $core_defaults = { 'fs.defaultFS' => $hdfs_namenode_uri }

  bigtop::site_file { "/etc/bigtop/${title}/core-site.xml":
    layers => [$core_defaults, $bigtop::core_site],
  }

  bigtop::site_file { "/etc/bigtop/${title}/hdfs-site.xml":
    layers => [$defaults, $bigtop::hdfs_site, $properties],
  }
}
