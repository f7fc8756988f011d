applications:
  - ntp
  - motd
parameters:
  ntp_pool: pool.ntp.org
  # References are resolved last, so these follow whichever class has the last word on the pool.
  ntp::servers:
    - 0.${ntp_pool}
    - 1.${ntp_pool}
  motd::greeting: Welcome to ${_reclass_:name:short}
