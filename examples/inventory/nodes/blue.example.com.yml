classes:
  - os.fedora
