Puppet::Type.newtype(:demo_key) do
  feature :rotation, 'Keys can be replaced.'
  newparam(:name)
  newparam(:file)
  newproperty(:size) { newvalues(:small, :large) }
  autorequire(:file) { self[:file] }
  autonotify(:service) { 'demo' }
  validate { raise ArgumentError, 'a large key needs a file' if self[:size] == :large && !self[:file] }
end
