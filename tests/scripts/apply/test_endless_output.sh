#!/bin/sh
# However much a command prints, the run keeps its start and end, or fails by name if it needs it all.
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"

cat >site.pp <<'END'
Exec { path => '/usr/bin:/bin' }
exec { 'long': command => 'seq 3000000; false' }
exec { 'endless': command => 'yes', timeout => 0.5 }
exec { 'guarded': command => 'true', onlyif => 'yes', timeout => 0.5 }
service { 'loud': ensure => running, provider => base, status => 'false', start => 'echo first; seq 2000000; false' }
notify { 'after': }
END
apply 6
said 'returns: 5000' 'returns: [22825003 bytes of output left out]' 'returns: 2995001' 'returns: 3000000' \
  "Check 'yes' exceeded timeout" 'Command exceeded timeout' 'returned 1: first' 2000000 "as 'after'"
[ "$(wc -l <log)" -lt 20100 ] || fail 'too much was kept'
grep -q 'status: failed' var/state/last_run_report.yaml || fail 'there is no report'
echo "notify { 'between': }" >site.pp
apply 2 --prerun_command 'head -c 257M /dev/zero'

# Output that is data. /dev/zero has no end, and no lines to cut at.
printf '#!/bin/sh\nexec cat /dev/zero\n' >endless
chmod +x endless
mkdir -p code/modules/probe/lib/puppet/type
cat >code/modules/probe/lib/puppet/type/probe.rb <<'END'
Puppet::Type.newtype(:probe) do
  newparam(:name)
  newproperty(:program) do
    def retrieve
      case resource[:name]
      when 'execute' then Puppet::Util::Execution.execute([should])
      when 'execpipe' then Puppet::Util::Execution.execpipe(should, &:read)
      when 'facter' then Facter::Core::Execution.execute(should)
      end
    end
  end
end
END
echo "probe { ['execute', 'execpipe', 'facter']: program => '$T/endless' }" >site.pp
apply 4
[ "$(grep -c 'output is larger than 256 MiB' log)" -eq 3 ] || fail 'not each way to run a command has the limit'
echo "notify { generate('$T/endless'): }" >site.pp
apply 1
said "the output of $T/endless is larger than 256 MiB"
apply 1 --node_terminus exec --external_nodes "$T/endless"
said "the output of $T/endless is larger than 256 MiB"
