# What Ruby code learns of resources: listed by their type, as data, and as events.
. "${LIB:?}/prelude.sh"
put $MODS/kit/lib/puppet/provider/group/tools.rb <<'END'
require 'puppet/provider/nameservice/objectadd'
Puppet::Type.type(:group).provide(:tools, parent: Puppet::Provider::NameService::ObjectAdd) do
  commands add: 'groupadd', modify: 'groupmod', delete: 'groupdel'
  def addcmd = [command(:add), flag(:gid), resource[:gid], name]
  def modifycmd(property, value) = [command(:modify), flag(property), value, name]
end
END
put $MODS/kit/lib/puppet/type/probe.rb <<'END'
Puppet::Type.newtype(:probe) do
  newparam(:name)
  newproperty(:state) do
    def retrieve = nil

    def sync
      daemon = Puppet::Type.type(:user).instances.find { |user| user.name == 'daemon' }.to_resource
      users = Puppet::Resource.indirection.search('group/', { gid: 100 })
      listed = Puppet::Type.type(:group).provider(:groupadd).instances.find { |group| group.name == 'users' }
      data = Puppet::Resource.new(:service, "it's", parameters: { enable: true, ensure: 'running', path: [] })
      file = Puppet::Type.type(:file).new(path: '/srv/t').provider
      File.open('/srv/t/notes', 'w') do |notes|
        notes.puts "#{daemon[:uid]} #{daemon[:home]} #{users.map(&:title)} #{listed.name}"
        notes.puts "#{file.mode} #{file.uid2name(file.owner)} #{file.name2gid('users')} #{file.name2uid('nobody here')}"
        notes.puts data.to_hiera_hash.inspect, data.prune_parameters.to_manifest
        notes.puts Puppet::Resource.from_data_hash(data.to_data_hash).parameters.inspect
        notes.puts event.then { |it| [it.name, it.property, it.resource, it.desired_value, it.source_description] }.inspect
      end
    end
  end
end
END
groupadd -g 2001 moved
groupadd gone
manifest <<'END'
probe { 'p': state => read }
group { default: provider => tools; 'made': ensure => present, gid => 2000; 'moved': gid => 2005; 'gone': ensure => absent }
END
apply
show notes
grep -E '^(made|moved|gone):' /etc/group
