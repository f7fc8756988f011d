# The stock kinds of property, provider features, and the wording of changes, with and without no-op mode.
. "${LIB:?}/prelude.sh"
put $MODS/kit/lib/puppet/type/gear.rb <<'EOF'
require 'puppet/property/list'
require 'puppet/property/ordered_list'
require 'puppet/property/keyvalue'
require 'puppet/property/boolean'
require 'puppet/parameter/boolean'
Puppet::Type.newtype(:gear) do
  feature :painting, 'Has a colour.', methods: [:colour=]
  feature :oiling, 'Takes oil.'
  ensurable
  newparam(:name, namevar: true)
  newparam(:membership) { newvalues(:inclusive, :minimum); defaultto :minimum }
  newparam(:key_value_membership) { newvalues(:inclusive, :minimum); defaultto :minimum }
  newparam(:loud, boolean: true, parent: Puppet::Parameter::Boolean)
  newproperty(:owners, parent: Puppet::Property::List)
  newproperty(:steps, parent: Puppet::Property::OrderedList)
  newproperty(:labels, parent: Puppet::Property::KeyValue)
  newproperty(:spare, parent: Puppet::Property::Boolean)
  newproperty(:colour, required_features: :painting)
  newproperty(:oil, required_features: :oiling)
  newproperty(:shape)
  newproperty(:size)
  newproperty(:pin)
  newproperty(:speed) do
    newvalue(:fast, event: :sped_up) { provider.speed = 'fast'; notice('whirr') if resource.loud? }
    newvalue(/^\d+$/) { provider.speed = "#{should} rpm" }
    def insync?(is) = is.to_s.start_with?(should.to_s)
  end
end
EOF
put $MODS/kit/lib/puppet/provider/gear/store.rb <<'EOF'
require 'yaml'
Puppet::Type.type(:gear).provide(:store) do
  mk_resource_methods
  def exists? = @property_hash = YAML.safe_load_file("/srv/t/#{resource[:name]}", permitted_classes: [Symbol])
  def labels = @property_hash[:labels]&.compact
  def flush = File.write("/srv/t/#{name}", @property_hash.to_yaml)
end
EOF
for name in a b c; do
  printf '%s\n' ':owners: bo,al' ':steps: z,y' ':labels:' '  :old: "1"' '  :kept: "2"' ':speed: slow' ':size: 2' ':pin: "1234"' >$name
done
manifest <<'EOF'
gear { 'a': owners => ['cy'], steps => ['x', 'y'], labels => ['new=3'], spare => 'yes', colour => 'red', oil => 'thick',
  speed => fast, loud => 'yes' }
gear { 'b': owners => ['cy', 'al'], steps => ['x'], labels => { 'kept' => 4 }, membership => inclusive,
  key_value_membership => inclusive, speed => '33', size => [1, 2] }
gear { 'c': shape => { 'sides' => [3, { 'x' => true }], 'n' => 1 }, size => 2.5, pin => Sensitive('8765') }
EOF
apply --noop
apply
said 8765
data $REPORT 'd["resource_statuses"]["Gear[a]"]["events"].map { |e| e.values_at("name", "previous_value", "desired_value") }'
apply
show a b c
manifest <<'EOF'
file { '/srv/t/untouched': ensure => file }
gear { 'a': speed => 'sideways' }
EOF
apply
ls
