#!/bin/sh
# `describe` and `resource --types` know the core types and those of modules.
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"
mkdir -p modules/m/lib/puppet/type modules/m/lib/puppet/provider/gadget
cat >modules/m/lib/puppet/type/gadget.rb <<'END'
Puppet::Type.newtype(:gadget) do
  @doc = <<-TEXT
    @summary
      Manages a
      gadget. It has a size.
  TEXT
  newparam(:name)
  newproperty(:size) { desc 'In inches.' }
end
END
cat >modules/m/lib/puppet/provider/gadget/plain.rb <<'END'
Puppet::Type.type(:gadget).provide(:plain) { desc "Needs no tools on #{Facter.value(:kernel)}." }
END
run() { "$program" "$@" --confdir conf --codedir code --vardir var --modulepath "$T/modules" >log 2>&1; }

run describe gadget --providers
said 'It has a size.' '**size**' 'In inches.' 'Needs no tools on Linux.'
run describe --list
said 'gadget          - Manages a gadget.' 'package         - ' 'user            - '
run describe service --short --meta
said 'hasrestart, hasstatus' 'subscribe' 'systemd'
run resource --types
said gadget tidy
if run describe pakage; then fail 'an unknown type is described'; fi
said "did you mean 'package'?"
