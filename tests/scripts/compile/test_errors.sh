#!/bin/sh
# What errors tell the user, and the cases in which we compile what Puppet does not.
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"
mkdir -p modules/shop/manifests modules/shop/templates

# compile STATUS [FLAG...]: compiles standard input.
compile() {
  want=$1 status=0
  shift
  cat >site.pp
  "$program" compile queue.example.com --facts "$tests/conformance/facts/debian.json" --manifest site.pp \
    --confdir conf --codedir code --vardir var --modulepath "$T/modules" "$@" >log 2>&1 || status=$?
  [ "$status" -eq "$want" ] || fail "the exit status is $status, not $want"
}

echo "class shop { shop::till { 'one': } }" >modules/shop/manifests/init.pp
echo 'define shop::till { include shop::datbase }' >modules/shop/manifests/till.pp
echo 'class shop::database {}' >modules/shop/manifests/database.pp
echo 'include shop' | compile 1
said 'till.pp, line: 1' '1 | define shop::till { include shop::datbase }' '|                     ^' \
  "did you mean 'shop::database'?" 'in Shop::Till[one]' 'in Class[Shop]' 'site.pp, line: 1'

echo "file { '/a': onwer => 'root' }" | compile 1
said "did you mean 'owner'?"
echo "yumrepo { 'extras': }" | compile 1
said puppetlabs-yumrepo_core
echo "import 'nodes.pp'" | compile 1
said 'manifests directory'

compile 1 --compat 8 <<'END'
$colour = 1
notice($color)
END
said "did you mean 'colour'?"

compile 1 <<'END'
define again { again { "${title}.": } }
again { 'x': }
END
said 'still declaring each other'

compile 1 <<'END'
class vault (Integer $key) {}
class { 'vault': key => Sensitive('hunter2') }
END
if grep -q hunter2 log; then fail 'the error shows a secret'; fi

# Puppet takes these two for one node, since they differ only in punctuation.
compile 0 <<'END'
node /(?<!q)ueue/ { notice('not this one') }
node /queue/ { notice('this one') }
END
said ': this one'

echo "notify { 'n': message => [/a/, SemVer('1.2.3')] }" | compile 0 --no-rich_data
said '"message":["/a/","1.2.3"]'

echo "[File['/x']].tree_each |\$v| { }" | compile 1
said 'cannot walk the parts of a type'
