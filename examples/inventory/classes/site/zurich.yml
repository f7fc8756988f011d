applications:
  - motd@zurich
parameters:
  ntp_pool: ch.pool.ntp.org
