classes:
  - unix
parameters:
  ntp_pool: debian.pool.ntp.org
