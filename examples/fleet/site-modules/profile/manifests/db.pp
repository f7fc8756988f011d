# @summary PostgreSQL, with a nightly dump of each database.
class profile::db (
  Sensitive[String] $password,
  Array[String]     $databases,
  Integer           $max_connections = 100,
) {
  $buffers = $facts['memory']['system']['total_bytes'] / 4 / 1048576

  package { 'postgresql':
    ensure => installed,
  }
  -> file { '/etc/postgresql/tuning.conf':
    content => "max_connections = ${max_connections}\nshared_buffers = ${buffers}MB\n",
  }
  ~> service { 'postgresql':
    ensure => running,
    enable => true,
  }

  file { '/root/.pgpass':
    content => Sensitive("localhost:5432:*:backup:${password.unwrap}\n"),
    mode    => '0600',
  }

  $databases.each |$database| {
    file { "/etc/cron.d/dump-${database}":
      content => "${fqdn_rand(60, $database)} 3 * * * root pg_dump -U backup -f /var/backups/${database}.sql ${database}\n",
    }
  }
}
