# The pip provider, with the real pip in a virtual environment and wheels built here.
. "${LIB:?}/prelude.sh"
/usr/bin/python3 -m venv venv
mkdir wheels
build_wheel() {
  folder=$1-$2.dist-info
  printf 'Metadata-Version: 2.1\nName: %s\nVersion: %s\n' "$1" "$2" | put "$folder/METADATA"
  printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n' | put "$folder/WHEEL"
  : >"$folder/RECORD"
  /usr/bin/python3 -m zipfile -c "wheels/$1-$2-py3-none-any.whl" "$folder"
}
for name in pinned ranged removed; do build_wheel $name 1.0; build_wheel $name 1.10; done
build_wheel ranged 2.0
venv/bin/pip install -q --no-index --find-links wheels pinned removed >&2
manifest <<'EOF'
Package {
  provider        => pip3,
  command         => '/srv/t/venv/bin/pip',
  install_options => ['--no-index', { '--find-links' => '/srv/t/wheels' }],
}
package { 'pinned': ensure => '1.0' }
package { 'ranged': ensure => '>1.0 <2' }
package { 'removed': ensure => absent }
EOF
apply
apply
venv/bin/pip freeze
