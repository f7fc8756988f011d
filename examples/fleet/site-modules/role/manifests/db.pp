# @summary A database server.
class role::db {
  include profile::base
  include profile::db

  Class['profile::base'] -> Class['profile::db']
}
