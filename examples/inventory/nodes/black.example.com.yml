classes:
  - os.debian
  - site.munich
  - vserver
