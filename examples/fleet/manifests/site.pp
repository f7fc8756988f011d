# A host's name starts with its role: web0001.example.com.
$role = $trusted['hostname'].regsubst(/\d+$/, '')

File {
  owner => 'root',
  group => 'root',
  mode  => '0644',
}

node /^web\d+/ {
  include role::web
}

node /^db\d+/ {
  include role::db
}

node /^cache\d+/ {
  include role::cache
}
