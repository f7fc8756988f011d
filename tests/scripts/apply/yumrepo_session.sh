#!/bin/sh
# Runs of `yumrepo`, for a throwaway machine. yumrepo_session.out is what this printed with Puppet 7.23 and
# puppetlabs-yumrepo_core 3.0.1.
#
# usage: yumrepo_session.sh PUPPET [FLAG...]
puppet=$1
shift
repos=/etc/yum.repos.d

step() {
  echo "== $1"
  shift
  cat >session.pp
  "$puppet" apply --color=false --detailed-exitcodes "$@" session.pp >session.log 2>&1
  echo "status $?"
  grep '^Notice: /Stage' session.log
  find /etc/yum.conf $repos /srv/repos -type f 2>/dev/null | LC_ALL=C sort | while read -r file; do
    stat -c '-- %n %a' "$file"
    cat "$file"
  done
}

mkdir -p $repos
printf '[main]\ngpgcheck=1\n' >/etc/yum.conf
cat >$repos/several.repo <<'END'
# Written by a package.

[first]
name=First
baseurl=http://a.example.com/$releasever
        http://b.example.com/$releasever
; a comment
countme=1
enabled=1
password=old-password

[second]
name=Second
gpgkey=file:///one
  file:///two
cost=5

[third]
name=Third
unknown_key=kept
END
printf '[stray]\nname=Stray\n' >$repos/stray.repo

cat >changes.pp <<'END'
yumrepo { 'all':
  password => 'secret-one', username => 'me', deltarpm_metadata_percentage => 1, deltarpm_percentage => 2, assumeyes => no,
  skip_if_unavailable => yes, metalink => 'https://example.com/m?a=$basearch', sslclientkey => '/k', sslclientcert => '/c',
  sslverify => false, sslcacert => '/ca', s3_enabled => 0, proxy_password => Sensitive('secret-two'), proxy_username => 'p',
  proxy => 'http://proxy.example.com:3128', cost => 3, bandwidth => '4M', throttle => '50%', minrate => 5, priority => -6,
  protect => 'false', metadata_expire => '7d', timeout => 8, http_caching => 'none', retries => 0, keepalive => 'true',
  failovermethod => 'priority', module_hotfixes => true, enablegroups => '1', includepkgs => 'a b*', exclude => 'c',
  gpgcakey => 'file:///ca', include => 'ftp://example.com/i', mirrorlist_expire => 9, gpgkey => 'file:///a file:///b',
  repo_gpgcheck => 1, payload_gpgcheck => 0, gpgcheck => true, enabled => 1, baseurl => "http://a.example.com\n\thttp://b",
  mirrorlist => 'http://example.com/l', descr => 'Every attribute, café',
}
yumrepo { 'first': enabled => false, baseurl => 'http://c.example.com', password => 'new-password', priority => 10 }
yumrepo { 'second': gpgkey => absent, cost => [4, 5], descr => absent, timeout => absent }
yumrepo { 'unmanaged': }
yumrepo { 'never': ensure => absent }
yumrepo { 'relative': descr => 'R', target => 'shared', exclude => absent, proxy => '_none_' }
yumrepo { 'absolute': descr => 'A', target => '/etc/yum.repos.d/shared.repo' }
yumrepo { 'outside': descr => 'O', target => '/nowhere/shared' }
END
step no-op --noop "$@" <changes.pp
step changes "$@" <changes.pp
step again "$@" <changes.pp | sed 2q

echo '== resource'
"$puppet" resource yumrepo "$@" 2>&1

step 'moving, removing and purging' "$@" <<'END'
yumrepo { 'third': target => 'moved', enabled => 0 }
yumrepo { 'absolute': ensure => absent }
yumrepo { 'outside': ensure => absent, target => 'other' }
yumrepo { ['first', 'second', 'relative']: }
resources { 'yumrepo': purge => true }
END

rm $repos/*
mkdir -p /srv/repos/a /srv/repos/b
printf '[main]\nreposdir=/srv/repos/a,/srv/repos/missing\n  /srv/repos/b\n' >/etc/yum.conf
step reposdir "$@" <<'END'
yumrepo { 'last': descr => 'L' }
yumrepo { 'chosen': descr => 'C', target => '/srv/repos/a/c' }
END

rm -r $repos /srv/repos
step 'no directory' "$@" <<'END'
yumrepo { 'inline': descr => 'I' }
END
