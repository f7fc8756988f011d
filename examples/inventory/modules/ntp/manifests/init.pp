# @summary Configures the NTP client.
# @param servers The servers to ask for the time.
class ntp (Array[String[1], 1] $servers) {
  file { '/etc/ntp.conf':
    content => $servers.map |$server| { "server ${server} iburst\n" }.join,
  }
}
