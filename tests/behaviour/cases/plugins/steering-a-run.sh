# Types that read the graph, add edges, apply a resource on the spot, and stop the run.
. "${LIB:?}/prelude.sh"
put $MODS/kit/lib/puppet/type/step.rb <<'END'
Puppet::Type.newtype(:step) do
  newparam(:name)
  newparam(:precedes)
  newproperty(:action) do
    def retrieve = :pending
    def sync = @resource.send(should)
  end

  # The edge leads away from this resource, whatever the method is called.
  def autorequire(within = nil)
    super + Array(self[:precedes]).map { |other| Puppet::Relationship.new(self, catalog.resource(other)) }
  end

  def neighbours
    graph = catalog.relationship_graph
    refs = ->(vertices) { vertices.reject { |it| it.type == :whit }.map(&:ref).sort.join(' ') }
    notice("after #{refs[graph.direct_dependencies_of(self)]}; before #{refs[graph.direct_dependents_of(self)]}")
    notice("all after it: #{refs[graph.dependents(self)]}")
    notice("refreshes: #{graph.adjacent(self, type: :edges).select(&:callback).map(&:ref).sort.join(' ')}")
    notice("declared: #{builddepends.map(&:ref).sort.join(', ')}; in #{catalog.adjacent(self, direction: :in).join}")
    motd = catalog.resource('File[/srv/t/motd]')
    notice("mode in sync: #{motd.property(:mode).safe_insync?(motd.retrieve_resource[:mode])}")
  end

  def save
    wanted = Puppet::Resource.new(:file, '/srv/t/saved', parameters: { ensure: :file, content: "now\n" })
    state, report = Puppet::Resource.indirection.save(wanted, 'file//srv/t/saved')
    status = report.resource_statuses[wanted.to_s]
    notice("#{state[:ensure]}: #{status.changed?} #{status.events.map { |event| [event.name, event.status] }.inspect}")
  end

  def stop
    at_exit { File.write('/srv/t/at_exit', "ran\n") }
    Puppet::Application.stop!
    notice("stopping: #{Puppet::Application.stop_requested?}")
  end
end
END
put $MODS/kit/lib/puppet/type/port.rb <<'END'
Puppet::Type.newtype(:port) do
  apply_to_device
  newparam(:name)
  newproperty(:speed) { def retrieve = raise('a host has no ports') }
end
END
touch motd
manifest <<'END'
notify { 'second': before => Notify['third'] }
notify { 'first': }
step { 'look': action => neighbours, require => Notify['first'], notify => File['/srv/t/motd'], precedes => 'Notify[second]' }
file { '/srv/t/motd': mode => '0600' }
notify { 'third': }
step { 'save': action => save }
port { 'eth0': speed => 10 }
step { 'stop': action => stop }
notify { 'never': }
END
apply
show saved at_exit
data $REPORT 'd.slice("status", "transaction_completed")'
data $REPORT 'd["resource_statuses"].select { |ref, status| status["skipped"] && ref !~ /^(Schedule|Filebucket)/ }.keys.sort'
