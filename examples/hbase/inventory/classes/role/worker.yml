# The plan selects hosts by this class.
classes:
  - cluster
parameters:
  bigtop::hbase::regionserver::properties:
    hbase.regionserver.handler.count: 10
