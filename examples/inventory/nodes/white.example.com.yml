classes:
  - os.debian
  - site.zurich
parameters:
  ntp_pool: time.example.com
