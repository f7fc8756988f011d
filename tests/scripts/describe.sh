#!/bin/sh
# `describe` and `resource --types` know the core types and those of modules.
# shellcheck source=tests/scripts/apply/common.sh
. "$(dirname "$0")/apply/common.sh"
enter_scratch
mkdir -p modules/m/lib/puppet/type modules/m/lib/puppet/provider/gadget
cat >modules/m/lib/puppet/type/gadget.rb <<'END'
Puppet::Type.newtype(:gadget) do
  @doc = 'Manages a gadget. It has a size.'
  newparam(:name)
  newproperty(:size) { desc 'In inches.' }
end
END
echo "Puppet::Type.type(:gadget).provide(:plain) { desc 'Needs no tools.' }" >modules/m/lib/puppet/provider/gadget/plain.rb
run() { "$program" "$@" --confdir conf --codedir code --vardir var --modulepath "$T/modules" >log 2>&1; }

run describe gadget --providers
said 'Manages a gadget.' '**size**' 'In inches.' 'Needs no tools.'
run describe --list
said 'gadget          - Manages a gadget.' 'package         - '
run describe service --short --meta
said 'hasrestart, hasstatus' 'subscribe' 'systemd'
run resource --types
said gadget tidy
if run describe pakage; then fail 'an unknown type is described'; fi
said "did you mean 'package'?"
