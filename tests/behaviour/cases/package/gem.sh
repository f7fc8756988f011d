# The gem provider, with the real gem and gems built here.
. "${LIB:?}/prelude.sh"
build_gem() {
  echo "Gem::Specification.new('$1', '$2') { |s| s.summary = 'A sample'; s.authors = ['nobody'] }" >sample.gemspec
  gem build --force sample.gemspec >&2
}
for name in fresh raised ranged removed; do build_gem $name 1.0; done
build_gem raised 2.0
gem install --local --no-document raised-1.0.gem ranged-1.0.gem removed-1.0.gem >&2
manifest <<'EOF'
Package { provider => gem, install_options => ['--local'] }
package { 'fresh': source => '/srv/t/fresh-1.0.gem' }
package { 'raised': ensure => '2.0', source => '/srv/t/raised-2.0.gem' }
package { 'ranged': ensure => '~> 1.0' }
package { 'removed': ensure => absent }
package { 'missing': source => '/srv/t/missing-1.0.gem' }
EOF
apply
apply
gem list --local '^(fresh|raised|ranged|removed)$' | grep '('
