classes:
  - os.fedora
  - site.zurich
