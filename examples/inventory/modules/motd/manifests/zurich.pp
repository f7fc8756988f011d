# @summary Greets before the login, as they do in Zurich. The inventory calls it `motd@zurich`.
class motd::zurich {
  file { '/etc/issue.net':
    content => "Grüezi\n",
  }
}
