parameters:
  ntp_pool: de.pool.ntp.org
