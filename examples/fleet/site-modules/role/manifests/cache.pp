# @summary A cache.
class role::cache {
  include profile::base
  include profile::cache

  Class['profile::base'] -> Class['profile::cache']
}
