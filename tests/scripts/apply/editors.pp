# Each of the modules' ways to edit a file in ${t}/edited, set to ${generation}. A subscriber of each writes that
# number to ${t}/loaded, as a service would that read its configuration.
$word = "generation-${facts['generation']}"
$edited = "${facts['t']}/edited"

file_line { 'line': path => "${edited}/line", match => '^generation', line => $word }
file_line { 'linked': path => "${edited}/linked", match => '^generation', line => $word }
ini_setting { 'ini': path => "${edited}/ini", section => 'main', setting => 'word', value => $word }
concat { 'concat': path => "${edited}/concat" }
concat::fragment { 'kept': target => 'concat', source => "${facts['t']}/comments", order => 1 }
concat::fragment { 'word': target => 'concat', content => "${word}\n", order => 2 }
host { 'host': ip => '192.0.2.1', host_aliases => $word, target => "${edited}/host" }
cron { 'cron': user => 'root', command => "/bin/echo ${word}" }
augeas { 'augeas': incl => "${edited}/augeas", lens => 'Shellvars.lns', changes => "set WORD ${word}" }

$sources = {
  'line'   => File_line['line'],
  'linked' => File_line['linked'],
  'ini'    => Ini_setting['ini'],
  'concat' => Concat['concat'],
  'host'   => Host['host'],
  'cron'   => Cron['cron'],
  'augeas' => Augeas['augeas'],
}
$sources.each |$name, $source| {
  exec { "load ${name}":
    command     => "echo ${facts['generation']} >${facts['t']}/loaded/${name}",
    provider    => shell,
    refreshonly => true,
    subscribe   => $source,
  }
}
