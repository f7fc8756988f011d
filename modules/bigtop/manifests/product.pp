# Private. Installs a product's jars, from its archive if there is one and otherwise from its package, and its user.
define bigtop::product ($user, $package, $archive, $sha256, $home) {
  if $archive == '' {
    # A package makes its own user, with a shell that its scripts may rely on.
    $shell = undef
    package { $package:
      ensure => installed,
      before => Group[$user],
    }
  } else {
    $shell = '/bin/false'
    if $archive =~ /^puppet:/ {
      $source = "${home}.archive"
      file { $source:
        ensure => file,
        source => $archive,
        backup => false,
        before => Exec["install ${home}"],
      }
    } else {
      $source = $archive
    }

    exec { "install ${home}":
      command => shellquote('/opt/bigtop/install-archive', $source, $home, $sha256),
      creates => $home,
      path    => $bigtop::path,
      timeout => '3600',
      require => File['/opt/bigtop/install-archive'],
    }
  }

  group { $user:
    ensure => present,
    system => true,
  }

  user { $user:
    ensure => present,
    system => true,
    gid    => $user,
    shell  => $shell,
  }
}
