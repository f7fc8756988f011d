classes:
  - role.worker
