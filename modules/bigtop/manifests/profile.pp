# Private. Lets login shells find the commands of the product that the title names, and those find the client's settings.
define bigtop::profile ($variable, $folder, $archive, $sha256) {
  $home = bigtop_home($title, $archive, $sha256)
  $commands = $archive ? {
    ''      => '',
    default => "PATH=\$PATH:${home}/bin\n",
  }

  file { "/etc/profile.d/bigtop-${title}.sh":
    ensure  => file,
    content => "# Managed by Puppet.\nexport ${variable}=${folder}\n${commands}",
    owner   => 'root',
    group   => 'root',
    mode    => '0644',
  }
}
