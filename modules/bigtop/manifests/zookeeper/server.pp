# A member of the ZooKeeper ensemble. Its id is its position in the list, so add members only at the end.
class bigtop::zookeeper::server (
  $zookeeper_ensemble = $bigtop::zookeeper_ensemble,
  $zookeeper_port     = $bigtop::zookeeper_port,
  $member             = '',
  $data_dir           = bigtop_setting('zookeeper_data_dir', '/var/lib/bigtop/zookeeper'),
  $properties         = {},
  $heap               = $bigtop::java_heap,
  $java_options       = [],
) inherits bigtop {
  include bigtop::zookeeper::install

  if $member == '' {
    $names = [
      bigtop_fact('trusted.certname'), bigtop_fact('clientcert'), bigtop_fact('networking.fqdn', 'fqdn'),
      bigtop_fact('networking.hostname', 'hostname'), bigtop_fact('networking.ip', 'ipaddress'),
    ]
  } else {
    $names = [$member]
  }
  $myid = bigtop_myid($zookeeper_ensemble, $names)
  $myid_file = "${data_dir}/myid"
  $settings = '/etc/bigtop/zookeeper-server/zoo.cfg'
  $defaults = {
    'tickTime'                  => '2000',
    'initLimit'                 => '10',
    'syncLimit'                 => '5',
    'admin.enableServer'        => 'false', # lint:ignore:quoted_booleans
    'autopurge.purgeInterval'   => '24',
    'autopurge.snapRetainCount' => '3',
    'clientPort'                => $zookeeper_port,
    'dataDir'                   => $data_dir,
  }
  $layers = [$defaults, $bigtop::zoo_cfg, $properties]

  bigtop::launcher { 'zookeeper-server':
    product      => 'zookeeper',
    class_path   => $bigtop::zookeeper::install::class_path,
    log_settings => ['log4j.properties', 'logback.xml'],
    heap         => $heap,
    java_options => $java_options,
  }

  bigtop::data_folder { $data_dir:
    user => 'zookeeper',
  }

  file { $myid_file:
    ensure  => file,
    content => "${myid}\n",
    replace => false,
    owner   => 'zookeeper',
    group   => 'zookeeper',
    mode    => '0644',
  }

  # Data that was written under one id must not join the ensemble under another.
  exec { 'refuse another ZooKeeper id':
    command => shellquote('sh', '-c', 'echo "$0 holds another id than $1: the ensemble was reordered" >&2; exit 1', $myid_file, $myid),
    unless  => shellquote('sh', '-c', 'test ! -e "$0" || grep -qx "$1" "$0"', $myid_file, $myid),
    path    => $bigtop::path,
    before  => File[$myid_file, $settings],
  }

  file { $settings:
    ensure  => file,
    content => template('bigtop/zoo.cfg.erb'),
    owner   => 'root',
    group   => 'root',
    mode    => '0644',
  }

  bigtop::daemon { 'zookeeper-server':
    user      => 'zookeeper',
    main      => ['org.apache.zookeeper.server.quorum.QuorumPeerMain', $settings],
    require   => File[$myid_file],
    subscribe => [Bigtop::Launcher['zookeeper-server'], File[$settings]],
  }
}
