# The settings that a cluster shares. README.md describes each.
#
# '' stands for "none" throughout the module, because undef equals '' in Puppet 3 and not later.
class bigtop (
  $zookeeper_ensemble   = bigtop_setting('zookeeper_ensemble', ['localhost']),
  $zookeeper_port       = bigtop_setting('zookeeper_port', '2181'),
  $hdfs_namenode_uri    = bigtop_setting('hdfs_namenode_uri', 'hdfs://localhost:8020/'),
  $hbase_root           = bigtop_setting('hbase_root', '/hbase'),
  $zoo_cfg              = bigtop_setting('zoo_cfg', {}),
  $core_site            = bigtop_setting('core_site', {}),
  $hdfs_site            = bigtop_setting('hdfs_site', {}),
  $hbase_site           = bigtop_setting('hbase_site', {}),
  $zookeeper_archive    = bigtop_setting('zookeeper_archive', ''),
  $zookeeper_sha256     = bigtop_setting('zookeeper_sha256', ''),
  $hadoop_archive       = bigtop_setting('hadoop_archive', ''),
  $hadoop_sha256        = bigtop_setting('hadoop_sha256', ''),
  $hbase_archive        = bigtop_setting('hbase_archive', ''),
  $hbase_sha256         = bigtop_setting('hbase_sha256', ''),
  $zookeeper_package    = bigtop_setting('zookeeper_package', 'zookeeper'),
  $hadoop_package       = bigtop_setting('hadoop_package', 'hadoop-hdfs'),
  $hbase_package        = bigtop_setting('hbase_package', 'hbase'),
  $java_package         = bigtop_setting('java_package', 'default'),
  $java_command         = bigtop_setting('java_command', '/usr/bin/java'),
  $java_options         = bigtop_setting('java_options', []),
  $java_heap            = bigtop_setting('java_heap', '1g'),
  $service_manager      = bigtop_setting('service_manager', bigtop_fact('bigtop_service_manager')),
) {
  $path = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin'

  if $java_package == 'default' {
    $java_package_name = bigtop_fact('os.family', 'osfamily') ? {
      'Debian' => 'default-jre-headless',
      default  => 'java-17-openjdk-headless',
    }
  } else {
    $java_package_name = $java_package
  }
  if $java_package_name != '' {
    package { $java_package_name:
      ensure => installed,
      before => File['/etc/bigtop'],
    }
  }

  file { ['/etc/bigtop', '/opt/bigtop', '/var/lib/bigtop', '/var/log/bigtop']:
    ensure => directory,
    owner  => 'root',
    group  => 'root',
    mode   => '0755',
  }

  file { '/opt/bigtop/install-archive':
    ensure  => file,
    content => file('bigtop/install-archive.sh'),
    owner   => 'root',
    group   => 'root',
    mode    => '0755',
  }
}
