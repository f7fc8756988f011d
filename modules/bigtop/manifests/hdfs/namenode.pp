# The HDFS NameNode. It is formatted on the first run, and never again.
class bigtop::hdfs::namenode (
  $hdfs_namenode_uri = $bigtop::hdfs_namenode_uri,
  $data_dirs         = bigtop_setting('namenode_data_dirs', ['/var/lib/bigtop/namenode']),
  $properties        = {},
  $heap              = $bigtop::java_heap,
  $java_options      = [],
) inherits bigtop {
  $defaults = { 'dfs.namenode.name.dir' => regsubst($data_dirs, '^', 'file://') }
  $format = '/etc/bigtop/hadoop-hdfs-namenode/format-once'

  bigtop::hdfs::configuration { 'hadoop-hdfs-namenode':
    hdfs_namenode_uri => $hdfs_namenode_uri,
    defaults          => $defaults,
    properties        => $properties,
    heap              => $heap,
    java_options      => $java_options,
  }

  bigtop::data_folder { $data_dirs:
    user => 'hdfs',
  }

  file { $format:
    ensure  => file,
    content => file('bigtop/format-once.sh'),
    owner   => 'root',
    group   => 'root',
    mode    => '0755',
  }

  exec { 'format the NameNode':
    command => shellquote($format, 'format', $data_dirs),
    unless  => shellquote($format, 'check', $data_dirs),
    path    => $bigtop::path,
    require => [File[$format], Bigtop::Data_folder[$data_dirs], Bigtop::Hdfs::Configuration['hadoop-hdfs-namenode']],
    before  => Bigtop::Daemon['hadoop-hdfs-namenode'],
  }

  bigtop::daemon { 'hadoop-hdfs-namenode':
    user      => 'hdfs',
    main      => ['org.apache.hadoop.hdfs.server.namenode.NameNode'],
    require   => Bigtop::Data_folder[$data_dirs],
    subscribe => Bigtop::Hdfs::Configuration['hadoop-hdfs-namenode'],
  }
}
