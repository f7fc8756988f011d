# The providers aptitude and puppetserver_gem, with stand-ins that pass the work to the real apt-get and gem.
. "${LIB:?}/prelude.sh"
. "$LIB/apt.sh"
put /usr/bin/aptitude 755 <<'END'
#!/bin/sh
for word; do case $word in install | remove | purge) echo "$word" >>/srv/t/aptitude ;; -q) exit 1 ;; esac; done
exec apt-get "$@"
END
put /opt/puppetlabs/bin/puppetserver 755 <<'END'
#!/bin/sh
GEM_HOME=/srv/gems exec "$@"
END
put /opt/puppetlabs/puppet/bin/gem 755 </usr/bin/gem
echo 'jruby-puppet: { gem-home: /srv/gems, gem-path: [/srv/gems] }' | put /etc/puppetlabs/puppetserver/puppetserver.conf
for name in new removed purged; do deb $name 1.0; done
publish removed purged
echo 'Gem::Specification.new { |s| s.name = "tiny"; s.version = "1.0"; s.summary = "-"; s.authors = ["-"] }' >/srv/tiny.gemspec
(cd /srv && gem build tiny.gemspec >&2)
manifest <<'END'
package { 'new': provider => aptitude; 'removed': provider => aptitude, ensure => absent; 'purged': provider => aptitude, ensure => purged }
package { 'tiny': provider => puppetserver_gem, source => '/srv/tiny-1.0.gem', install_options => ['--local'] }
END
apply
apply
packages
show aptitude
ls /srv/gems/gems
