# ParsedFile with records that are not hashes, and a Resource API provider that connects through a transport.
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
printf 'kept\ngone\n' >words
manifest <<'END'
word { 'new': ensure => present; 'gone': ensure => absent }
mark { 'made': password => 'word'; 'refused': }
END
apply
show words made refused
