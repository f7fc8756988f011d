# The plan selects hosts by this class.
classes:
  - cluster
