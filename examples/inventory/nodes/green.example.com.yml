classes:
  - os.debian
  - site.munich
