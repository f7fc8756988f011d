#!/bin/sh
# Root follows no link that another user plants in a directory that they can write.
# needs: throwaway
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"

fingerprint() { find precious -printf '%p %y %m %u %g %s %T@\n' | sort; }
untouched() { [ "$(fingerprint)" = "$before" ] || fail "$1 went through a planted link"; }
fresh_home() { rm -rf home; install -d -o nobody home; }
mkdir -m 700 precious
echo secret >precious/key
before=$(fingerprint)

fresh_home
for name in directory source; do as_user ln -s "$T/precious" "home/$name"; done
for name in replaced owned followed saved.bak; do as_user ln -s "$T/precious/key" "home/$name"; done
echo old >home/saved
cat >site.pp <<'END'
file { "${t}/home/directory/key": content => 'mine', owner => nobody }
file { "${t}/home/directory/new": ensure => directory }
file { "${t}/home/replaced": content => 'mine' }
file { "${t}/home/owned": owner => daemon, mode => '0666' }
file { "${t}/home/followed": mode => '0666', links => follow }
file { "${t}/home/saved": content => 'new', backup => '.bak' }
file { "${t}/home/copy": source => "${t}/home/source/key" }
END
apply 6 --show_diff
said "not following the link $T/home/directory" '3 changed, 4 failed'
missing home/copy
holds home/saved.bak old
untouched 'a file'

# The directory turns into a link after it has been listed, and before its entries have their turn.
for resource in "file { '$T/home': recurse => true, owner => daemon, mode => '0666' }" \
  "file { '$T/home': recurse => true, purge => true, force => true }" \
  "tidy { '$T/home': recurse => true, matches => 'key' }"; do
  fresh_home
  as_user mkdir -p home/a home/sub
  as_user touch home/sub/key
  if [ "${resource%% *}" = tidy ]; then order='before => Tidy'; else order='require => File'; fi
  cat >site.pp <<END
exec { 'swap': command => 'cd $T/home && rm -rf sub && ln -s ../precious sub', provider => shell, ${order}['$T/home'] }
$resource
END
  apply 2
  untouched "$resource"
  # The link is there from the start this time.
  echo "$resource" >site.pp
  "$program" apply --vardir var --confdir conf site.pp >log 2>&1
  untouched "$resource"
done

# The user keeps swapping a directory and a link while runs go on.
fresh_home
chmod 777 home
# shellcheck disable=SC2016  # The inner shell expands it.
as_user sh -c 'cd home; while [ ! -e ../stop ]; do
  rm -rf sub; mkdir sub; touch sub/key; rm -rf sub.old; ln -sfT ../precious link; mv -T sub sub.old; mv -T link sub
done' 2>/dev/null &
cat >site.pp <<'END'
file { "${t}/home": recurse => true, mode => '0777', owner => nobody, purge => $purge == 'yes', force => true }
END
for purge in $(seq 30 | sed 's/.*/yes no/'); do
  FACTER_purge=$purge "$program" apply --vardir var --confdir conf site.pp >log 2>&1
done
touch stop
wait
untouched 'a race'

# Links that cannot have been planted, or that lead to the user's own files, are followed.
fresh_home
mkdir shared
as_user mkdir home/release
as_user ln -s release home/current
ln -s ../shared home/by-root
cat >site.pp <<'END'
file { "${t}/home/declared": target => "${t}/shared", owner => nobody }
file { ["${t}/home/current/a", "${t}/home/by-root/b", "${t}/home/declared/c"]: content => 'ok' }
END
apply 2
for path in home/release/a shared/b shared/c; do holds $path ok; done
