classes:
  - os.debian
