# @summary Writes the message of the day.
# @param greeting Its text.
class motd (String $greeting) {
  file { '/etc/motd':
    content => "${greeting}\n",
  }
}
