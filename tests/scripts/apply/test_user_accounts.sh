#!/bin/sh
# A class whose parameter comes from Hiera creates real users.
# needs: throwaway
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"
mkdir -p conf/data modules/user_account/manifests
cat >modules/user_account/manifests/init.pp <<'END'
class user_account ($username) {
  user { $username: ensure => present }
}
END
echo 'include user_account' >site.pp
printf 'version: 5\nhierarchy: [{name: common, path: common.yaml}]\n' >conf/hiera.yaml

# expect STATUS USERS [FLAG...]: applies the site, then checks the exit status and how many of the users exist.
expect() {
  want_status=$1 want_users=$2
  shift 2
  apply "$want_status" --modulepath modules --color=false "$@"
  users=$(getent passwd homer marge bart | wc -l)
  [ "$users" -eq "$want_users" ] || fail "$users users exist, not $want_users"
}

expect 1 0
grep -q "'username'" log || fail 'the error does not name the parameter'

echo 'user_account::username: [homer, marge, bart]' >conf/data/common.yaml
expect 0 0 --noop
expect 2 3
grep -qxF 'Notice: /Stage[main]/User_account/User[marge]/ensure: created' log || fail 'the event is not logged'
expect 0 3
