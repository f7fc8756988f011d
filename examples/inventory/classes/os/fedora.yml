classes:
  - unix
parameters:
  ntp_pool: fedora.pool.ntp.org
