#!/bin/sh
# Help, and the advice for slips on the command line.
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"
run() { "$program" "$@" --confdir conf --codedir code --vardir var >log 2>&1; }

# Every command has an example, and knows the flags in it. With --help, nothing is run.
for command in $("$program" help help | sed -n '/^Commands:/,/^$/s/^  \([a-z0-9]*\) .*/\1/p'); do
  "$program" "$command" --help | sed -n '/^Example:/,$s/^  bunraku //p' >examples
  [ -s examples ] || fail "the help of $command has no example"
  sed 's/$/ --help/' examples | xargs -L1 "$program" >log 2>&1 || fail "an example of $command is refused"
done
said 'bunraku why NODE'

run config print modulpath
said "did you mean 'modulepath'?"
run config print modulepath --environment staging
said "there is no environment 'staging'"

mkdir -p templates/inner
echo '<%= 1 %>' >templates/good.epp
echo '<% if %>' >templates/other.erb
run epp validate templates || fail 'a directory of sound templates is refused'
echo '<% if %>' >templates/inner/bad.epp
if run epp validate templates; then fail 'a faulty template in a directory is accepted'; fi
said inner/bad.epp

echo 'notify { manifest: }' >site.pp
run catalog compile --code 'notify { setting: }' --manifest site.pp || fail 'the setting code is refused'
said '"title":"setting"'

# A libpq without pipeline mode, for which zlib stands in, is refused before anything is sent.
mkdir old && ln -s "$(find /usr/lib/ -name libz.so.1 | head -n 1)" old/libpq.so.5
exits 1 env LD_LIBRARY_PATH="$T/old" "$program" nodes --store "postgresql:///puppet?host=$T" --confdir conf
said 'libpq.so.5, version 14 or later'
