# The pip provider, with the real pip in a virtual environment and wheels built here.
. "${LIB:?}/prelude.sh"
. "$LIB/pip.sh"
for name in pinned ranged removed; do wheels wheels $name 1.0 1.10; done
wheels wheels ranged 2.0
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
