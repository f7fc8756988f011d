# ParsedFile with records that are not hashes, and providers that work through a transport or a network device.
. "${LIB:?}/prelude.sh"
put $MODS/kit/lib/puppet/type/word.rb <<'END'
Puppet::Type.newtype(:word) do
  ensurable
  newparam(:name)
end
END
put $MODS/kit/lib/puppet/provider/word/parsed.rb <<'END'
require 'puppet/provider/parsedfile'
WordRecord = Struct.new(:name, :ensure, :target, :on_disk)
Puppet::Type.type(:word).provide(:parsed, parent: Puppet::Provider::ParsedFile, default_target: '/srv/t/words') do
  def self.parse(text) = text.split.map { |word| WordRecord.new(word) }
  def self.to_file(records) = records.map { |record| "#{record.name}\n" }.join
  def self.skip_record?(_record) = false

  def initialize(given)
    given.is_a?(WordRecord) ? @property_hash = given : (@resource, @property_hash = given, WordRecord.new)
  end
end
END
put $MODS/kit/lib/puppet/transport/schema/slate.rb <<'END'
Puppet::ResourceApi.register_transport(
  name: 'slate', desc: '-',
  connection_info: { path: { type: 'String', desc: '-' }, port: { type: 'Integer', desc: '-', default: 22 },
                     password: { type: 'String', desc: '-', sensitive: true } }
)
END
put $MODS/kit/lib/puppet/transport/slate.rb <<'END'
module Puppet::Transport
  class Slate
    def initialize(_context, info) = @info = info
    def write(text) = File.write(@info[:path], "#{text} #{@info[:port]} #{@info[:password].unwrap}\n")
  end
end
END
put $MODS/kit/lib/puppet/type/mark.rb <<'END'
require 'puppet/resource_api'
Puppet::ResourceApi.register_type(
  name: 'mark', desc: '-',
  attributes: { name: { type: 'String', desc: '-', behaviour: :namevar },
                ensure: { type: 'Enum[present, absent]', desc: '-', default: 'present' },
                password: { type: 'Optional[String]', desc: '-', behaviour: :parameter } }
)
END
put $MODS/kit/lib/puppet/provider/mark/mark.rb <<'END'
require 'puppet/resource_api/simple_provider'
class Puppet::Provider::Mark::Mark < Puppet::ResourceApi::SimpleProvider
  def get(_context) = []

  def create(_context, name, should)
    Puppet::ResourceApi::Transport.connect('slate', { path: "/srv/t/#{name}", **should.slice(:password) }).write(name)
  end
end
END
put $MODS/kit/lib/puppet/type/lan.rb <<'END'
Puppet::Type.newtype(:lan) do
  ensurable
  newparam(:name)
  newparam(:device_url)
  newproperty(:label)
end
END
put $MODS/kit/lib/puppet/provider/lan/switch.rb <<'END'
require 'puppet/provider/network_device'
require 'puppet/util/network_device'
Puppet::Type.type(:lan).provide(:switch, parent: Puppet::Provider::NetworkDevice) do
  mk_resource_methods
  def self.device(url) = url
  def self.lookup(_device, name) = ({ label: 'old' } if name == 'known')
  def flush = File.write(device, "#{name}: #{former_properties[:label].inspect} #{properties[:label]}\n", mode: 'a')
end
END
printf 'kept\ngone\n' >words
manifest <<'END'
word { 'new': ensure => present; 'gone': ensure => absent }
lan { ['known', 'unknown']: label => 'new', device_url => '/srv/t/switch' }
mark { 'made': password => 'word'; 'refused': }
END
apply
show words made refused switch
