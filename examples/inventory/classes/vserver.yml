# A guest has the clock of its host.
applications:
  - ~ntp
