# What a provider's file adds to a core type, its own confine test, and a feature in place of Puppet's.
. "${LIB:?}/prelude.sh"
put $MODS/kit/lib/puppet/feature/msgpack.rb <<'END'
Puppet.features.add(:msgpack) { true }
END
put $MODS/kit/lib/puppet/confine/even.rb <<'END'
require 'puppet/confine'
class Puppet::Confine::Even < Puppet::Confine
  def pass?(value) = value.even?
end
END
put $MODS/kit/lib/puppet/provider/service/noted.rb <<'END'
service = Puppet::Type.type(:service)
service.newparam(:flavour) do
  newvalues(:mild, :hot)
  defaultto :mild
end
service.newproperty(:weight) { munge { |value| Integer(value) } }
service.autorequire(:notify) { self[:name] }
service.provide(:noted) do
  confine feature: :msgpack, even: [2, 4]
  def status = :running
  def weight = File.exist?("/srv/t/#{name}") ? Integer(File.read("/srv/t/#{name}")[/\d+/]) : 0

  def weight=(value)
    File.write("/srv/t/#{name}", "#{value.inspect} #{resource[:flavour].inspect}\n")
  end
end
END
manifest <<'END'
service { 'a': provider => noted, weight => '5', flavour => hot }
service { 'b': provider => noted, weight => 7, ensure => running }
notify { 'a': }
END
apply
apply
show a b
manifest <<'END'
service { 'a': provider => noted, flavour => sweet }
END
apply
said flavour
