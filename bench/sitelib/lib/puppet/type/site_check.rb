Puppet::Type.newtype(:site_check) do
  ensurable
  newparam(:name, namevar: true)
  newproperty(:port) { munge { |value| Integer(value) } }
  newproperty(:contacts, array_matching: :all)
  autorequire(:file) { ['/etc/checks'] }
end
