# Resource API: several namevars, a filtered get, custom comparison, Booleans, Sensitive values, failure and purging.
. "${LIB:?}/prelude.sh"
put $MODS/kit/lib/puppet/type/pin.rb <<'EOF'
require 'puppet/resource_api'
Puppet::ResourceApi.register_type(
  name: 'pin', desc: 'A pin.', features: %w[simple_get_filter custom_insync],
  title_patterns: [{ pattern: /^(?<package>.+)-(?<manager>\w+)$/, desc: 'Both.' }],
  autorequire: { file: '$folder' },
  attributes: {
    ensure: { type: 'Enum[present, absent]', desc: 'State.', default: 'present' },
    package: { type: 'String', desc: 'Package.', behaviour: :namevar },
    manager: { type: 'String', desc: 'Manager.', behaviour: :namevar },
    folder: { type: 'String', desc: 'Where.', behaviour: :parameter, default: '/srv/t/pins' },
    held: { type: 'Boolean', desc: 'Held.', default: false },
    origins: { type: 'Array[String]', desc: 'Origins.', default: [] },
    token: { type: 'Optional[Sensitive[String]]', desc: 'Secret.', behaviour: :parameter },
    size: { type: 'Optional[Integer]', desc: 'Bytes.', behaviour: :read_only },
  }
)
EOF
put $MODS/kit/lib/puppet/provider/pin/pin.rb <<'EOF'
require 'json'
require 'puppet/resource_api/simple_provider'
class Puppet::Provider::Pin::Pin < Puppet::ResourceApi::SimpleProvider
  def get(_context, _names = nil)
    Dir['/srv/t/pins/*'].map do |path|
      package, manager = File.basename(path).split('-')
      JSON.parse(File.read(path), symbolize_names: true).slice(:held, :origins)
          .merge(title: File.basename(path), package: package, manager: manager, ensure: 'present', size: 1)
    end
  end
  def insync?(_context, _name, attribute, is, should)
    [is[:origins].sort == should[:origins].sort, 'origins differ'] if attribute == :origins
  end
  def file(name) = "/srv/t/pins/#{name[:package]}-#{name[:manager]}"
  def create(_context, name, should)
    raise 'refused' if name[:package] == 'bad'
    File.write(file(name), "#{should.merge(token: should[:token]&.unwrap).sort.to_h.to_json}\n")
  end
  alias update create
  def delete(_context, name) = File.delete(file(name))
end
EOF
for name in same-apt held-apt moved-gem stray-apt; do echo '{"held":true,"origins":["b","a"]}' | put pins/$name; done
manifest <<'EOF'
pin { 'new-apt': token => Sensitive('hush') }
pin { 'same-apt': held => true, origins => ['a', 'b'] }
pin { 'held-apt': origins => ['a', 'b'] }
pin { 'moved-gem': held => true, origins => ['c'] }
pin { 'bad-apt': }
resources { 'pin': purge => true }
file { '/srv/t/pins': ensure => directory, mode => '0750' }
EOF
apply --noop
apply
said hush
show pins/*
for attribute in "held => 'maybe'" 'size => 1'; do
  echo "pin { 'new-apt': $attribute }" | manifest
  apply
done
