classes:
  - role.head
