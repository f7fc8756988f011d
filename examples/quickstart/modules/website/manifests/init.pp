# @summary A web server's configuration and pages, all in one directory.
#
# @param root The directory.
# @param pages The heading of each page, by name.
# @param port The port to put in the configuration.
# @param account The account to put in the configuration.
class website (
  Pattern[/\A\//]      $root,
  Hash[String, String] $pages,
  Integer[1, 65535]    $port    = 80,
  String               $account = 'nobody',
) {
  file { [$root, "${root}/pages"]:
    ensure => directory,
  }

  file { "${root}/server.conf":
    content => template('website/server.conf.erb'),
    mode    => '0640',
  }
  ~> exec { 'reload the server':
    command     => ['/bin/touch', "${root}/reloaded"],
    refreshonly => true,
  }

  $pages.each |$page, $heading| {
    file { "${root}/pages/${page}.html":
      content => epp('website/page.html.epp', { 'heading' => $heading, 'links' => $pages.keys - $page }),
    }
  }
}
