# Generated resources, automatic relationships, providers that become suitable, and failures of each hook.
. "${LIB:?}/prelude.sh"
put $MODS/kit/lib/puppet/type/step.rb <<'EOF'
Puppet::Type.newtype(:step, self_refresh: true) do
  def self.title_patterns = [[/\A(\w+):(\w+)\z/, [[:group], [:label]]], [/\A(.+)\z/m, [[:label]]]]
  ensurable { defaultvalues; defaultto :present }
  newparam(:label, namevar: true)
  newparam(:group, namevar: true) { defaultto 'main' }
  newparam(:children) { defaultto [] }
  newparam(:late) { defaultto [] }
  def name = "#{self[:group]}-#{self[:label]}"
  autobefore(:notify) { "after #{self[:label]}" }
  autonotify(:exec) { "on #{self[:label]}" }
  autorequire(:no_such_type) { raise 'never asked' }
  def refresh = notice("refreshed among #{catalog.resources.count { |other| other.is_a?(self.class) }} steps")
  def generate
    Array(self[:children]).map { |child| self.class.new(title: child, provider: :plain) } +
      (self[:label] == 'parent' ? [Puppet::Type.type(:file).new(path: '/srv/t/made', content: "made\n", mode: '0600')] : [])
  end
  def eval_generate = Array(self[:late]).map { |child| self.class.new(title: child) }
end
EOF
put $MODS/kit/lib/puppet/provider/step/plain.rb <<'EOF'
Puppet::Type.type(:step).provide(:plain) do
  defaultfor kernel: :linux
  def exists? = resource[:label] == 'unreadable' ? raise('cannot look') : File.exist?("/srv/t/#{resource.name}")
  def create = resource[:label] == 'broken' ? nil.upcase : File.write("/srv/t/#{resource.name}", '')
  def self.post_resource_eval = File.write('/srv/t/log', "finished #{name}\n", mode: 'a')
end
EOF
put $MODS/kit/lib/puppet/provider/step/tooled.rb <<'EOF'
Puppet::Type.type(:step).provide(:tooled, parent: :plain) do
  has_command(:tool, '/srv/t/tool') { environment 'WHO' => 'tool' }
  def create = File.write("/srv/t/#{resource.name}", tool('a b', ['c', 1]))
end
EOF
put $MODS/kit/lib/puppet/provider/step/never.rb <<'EOF'
Puppet::Type.type(:step).provide(:never, parent: :plain) { confine kernel: :windows }
EOF
put $MODS/kit/lib/puppet/provider/step/blind.rb <<'EOF'
Puppet::Type.type(:step).provide(:blind, parent: :plain) { def self.prefetch(_) = raise(Puppet::Error, 'no list') }
EOF
manifest <<'EOF'
notify { 'after parent': }
exec { 'on parent': command => '/bin/true', refreshonly => true }
step { 'waits': provider => tooled }
step { 'x:parent': children => ['one', 'two'], late => ['three'] }
file { '/srv/t/tool': content => "#!/bin/sh\necho \"\$WHO \$# \$1 \$LC_ALL \${HOME-none}\"\n", mode => '0755' }
step { ['broken', 'unreadable']: }
notify { 'skipped': require => Step['broken'] }
step { 'never': provider => never }
step { ['blind1', 'blind2']: provider => blind }
EOF
apply
counts
tree
show main-waits made log
