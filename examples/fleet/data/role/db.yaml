# A real site encrypts this with eyaml.
profile::db::password: correct-horse-battery
profile::db::databases: [blog, shop, status]
profile::base::sysctl:
  vm.swappiness: 1
