#!/bin/sh
# When a resource stops the run, as `reboot` does, the next run delivers the refreshes that were due, but for its kind.
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"
mkdir -p modules/m/lib/puppet/type
cat >modules/m/lib/puppet/type/halt.rb <<END
Puppet::Type.newtype(:halt) do
  newparam(:name)

  def refresh
    File.write('$T/halts', title, mode: 'a')
    Puppet::Application.stop!
  end
end
END
cat >site.pp <<END
file { '$T/kernel': content => 'new' } ~> [Halt['a'], Halt['b'], Exec['rebuild']]
halt { ['a', 'b']: }
exec { 'rebuild': command => '/bin/touch $T/rebuilt', refreshonly => true }
END
apply 2 --modulepath modules
missing rebuilt
apply 2 --modulepath modules
[ -e rebuilt ] || fail 'the skipped refresh was lost'
holds halts a
apply 0 --modulepath modules

# One that stops the run while it only reads has delivered nobody's refresh.
cat >modules/m/lib/puppet/type/gate.rb <<END
Puppet::Type.newtype(:gate) do
  newparam(:name)
  newproperty(:state) { def retrieve = should.tap { Puppet::Application.stop! unless File.exist?('$T/open') } }
end
END
cat >site.pp <<END
file { '$T/conf': content => 'new', notify => Exec['reload'] } -> exec { '/bin/true': } -> gate { 'g': state => 'up' }
-> exec { 'reload': command => '/bin/touch $T/reloaded', refreshonly => true }
END
apply 2 --modulepath modules
missing reloaded
touch open
apply 2 --modulepath modules
[ -e reloaded ] || fail 'the refresh was taken for delivered'
