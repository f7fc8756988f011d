#!/bin/sh
# A provider that needs what we lack fails neither the compile nor its neighbours, and says why if it is chosen.
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"
lib=modules/m/lib/puppet
mkdir -p $lib/type $lib/provider/thing $lib/provider/lone $lib/provider/package $lib/provider/typed
for type in thing lone; do
  cat >$lib/type/$type.rb <<END
Puppet::Type.newtype(:$type) do
  feature :sized, ''
  ensurable
  newparam(:name)
  newproperty(:size) { newvalue(:large, required_features: :sized) }
  newparam(:source) { validate { |value| provider.check_source(value) } }
end
END
done
cat >$lib/provider/thing/plain.rb <<END
Puppet::Type.type(:thing).provide(:plain) do
  def exists? = false
  def create = File.write("$T/#{resource[:name]}", 'made')
end
END
cat >$lib/provider/thing/another_name.rb <<END
require 'win32/no_such_library'
Puppet::Type.type(:thing).provide(:windows) do
  confine kernel: :windows
end
END
echo 'Puppet::Type.type(:thing).provide(:child, parent: :windows) { confine kernel: :windows }' >$lib/provider/thing/child.rb
echo "Puppet::Type.type(:lone).provide(:tool) { commands tool: 'no-such-tool' }" >$lib/provider/lone/tool.rb
echo 'Puppet::Type.type(:lone).provide(:asking) { confine true: -> { Puppet::Absent.ready? } }' >$lib/provider/lone/asking.rb
echo 'Puppet::Type.type(:package).provide(:suse, parent: :rug)' >$lib/provider/package/suse.rb
cat >$lib/type/typed.rb <<END
Puppet::ResourceApi.register_type(name: 'typed', features: ['canonicalize'],
                                  attributes: { name: { type: 'String', behaviour: :namevar } })
END
echo 'Puppet::NoSuchPart.call' >$lib/provider/typed/typed.rb

echo "thing { 'alone': ensure => present }" >site.pp
apply 2 --modulepath modules
holds alone made
if grep -q Warning log; then fail "a provider for another system draws a warning"; fi

cat >site.pp <<END
thing { 'named': ensure => present, provider => windows, size => large, source => '/' }
thing { 'derived': ensure => present, provider => child }
lone { 'lone': ensure => present }
package { 'p': provider => suse }
typed { 'typed': }
thing { 'neighbour': ensure => present }
END
apply 6 --modulepath modules
holds neighbour made
missing named derived
said 'Provider windows is not functional on this host' 'Provider child is not functional on this host' \
  'win32/no_such_library (another_name.rb:1)' 'tool (it needs the command no-such-tool)' \
  'provider for lone: asking (its confines cannot be tried: Puppet::Absent is not' \
  "it needs Puppet's provider rug" 'Puppet::NoSuchPart is not a part of'

# One that may have been the default here is not passed over in silence.
rm $lib/provider/thing/child.rb
sed -i /confine/d $lib/provider/thing/another_name.rb
echo "thing { 'warned': ensure => present }" >site.pp
apply 2 --modulepath modules
said 'thing uses the provider plain, but'

# A file that fails after its `provide` has not finished that provider.
cat >>$lib/provider/thing/plain.rb <<END
require 'the_rest_of_plain'
END
echo "thing { 'half': ensure => present, provider => plain }" >site.pp
apply 4 --modulepath modules
missing half
said 'the_rest_of_plain'

# An editor's lock beside a provider is no provider.
ln -s nowhere "$lib/provider/package/.#suse.rb"
echo "package { 'no-such-package': ensure => absent }" >site.pp
apply 0 --modulepath modules --noop
