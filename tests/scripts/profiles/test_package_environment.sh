#!/bin/sh
# A package's `environment` reaches its own manager's commands, and nothing else.
# needs: throwaway
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"
put() { mkdir -p "$(dirname "$1")" && cat >"$1"; }
# shellcheck source=/dev/null
. "$tests/behaviour/lib/apt.sh"
for name in one two; do deb $name 1.0; done 2>log
publish >log 2>&1
echo "DPkg::Pre-Invoke { \"printf '[%s %s]' \$WORD \$HOME >>$T/seen\"; };" >/etc/apt/apt.conf.d/look

cat >site.pp <<'END'
package { 'one': environment => ['WORD=a=b', 'HOME=/home/one'] }
package { 'two': }
END
apply 2 --batch_packages
holds seen '[a=b /home/one][ ]'

rm seen
echo "package { 'one': ensure => absent, environment => Sensitive('WORD=gone') }" >site.pp
apply 2
holds seen '[gone ]'

echo "package { 'one': environment => ['hunter', 2].join }" >site.pp
apply 1
said 'NAME=value'
! grep -q hunter2 log || fail 'the value is shown, and may be a password'

# The newest version is asked for with each package's own variables.
echo "package { ['one', 'two']: }" >site.pp
apply 2
awk -v RS= -v ORS='\n\n' '/^Package: (one|two)\n/' /var/lib/dpkg/status | sed 's/^Version: .*/Version: 99/' >status
echo "Dir::State::status \"$T/status\"; Dir::Cache::pkgcache \"\";" >apt.conf
echo "package { 'one': ensure => latest, environment => 'APT_CONFIG=$T/apt.conf' } package { 'two': ensure => latest }" >site.pp
apply 0 --noop
said 'Package[one]/ensure'
! grep -qF 'Package[two]/ensure' log || fail "one's variables chose a version for two"

# aptitude lacks the flag with which profile 9 lets apt-get install a given version.
printf '#!/bin/sh\necho "$@" >%s/words\n' "$T" >/usr/bin/aptitude
chmod +x /usr/bin/aptitude
echo "package { 'three': ensure => '1.0', provider => aptitude }" >site.pp
apply 2 --compat 9
! grep -q allow-downgrades words || fail 'aptitude was given a flag of apt-get'
