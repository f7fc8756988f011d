#!/bin/sh
# Debian's apache and postgresql modules install and start real servers, in a throwaway machine.
# needs: throwaway modules server-packages
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"

apt-get -qq purge postgresql-15 apache2 >/dev/null 2>&1 || true
rm -rf /usr/sbin/policy-rc.d /etc/postgresql /var/lib/postgresql/*
echo "Dir::Cache::archives \"$SERVER_PACKAGES\"; APT::Install-Recommends false;" >/etc/apt/apt.conf.d/99-at-hand

cat >site.pp <<'END'
package { 'curl': }
class { 'apache': default_vhost => false }
apache::vhost { 'www.example.com': port => 8080, docroot => '/srv/www' }
file { '/srv/www/index.html': content => "served\n" }

# The module's own status command asks systemd, which a throwaway does not run.
class { 'postgresql::globals': version => '15', service_status => '/usr/sbin/service postgresql status' }
include postgresql::server
postgresql::server::db { 'shop': user => 'clerk', password => postgresql::postgresql_password('clerk', 'open sesame') }
END
apply 2 --modulepath "$MODULES"
said 'Package[httpd]/ensure: created' 'Package[postgresql-server]/ensure: created'

curl --silent --show-error --noproxy '*' --max-time 20 --output page http://127.0.0.1:8080/
holds page served
PGPASSWORD='open sesame' psql --host 127.0.0.1 --username clerk --no-align --tuples-only --output answer \
  --command 'select current_database()' shop
holds answer shop

apply 0 --modulepath "$MODULES"
