# Ruby reads and changes native resources, and gives the native package and service types providers of its own.
. "${LIB:?}/prelude.sh"
put $MODS/kit/lib/puppet/provider/package/crate.rb <<'EOF'
require 'puppet/provider/package'
Puppet::Type.type(:package).provide(:crate, parent: Puppet::Provider::Package) do
  has_feature :versionable, :install_options
  def self.instances = Dir['/srv/t/crates/*'].map { |path| new(name: File.basename(path), ensure: File.read(path).split[0], provider: name) }
  def query = self.class.instances.find { |found| found.name == resource[:name] }&.properties
  def latest = '3.0'
  def install
    version = resource[:ensure].is_a?(Symbol) ? latest : resource[:ensure]
    File.write("/srv/t/crates/#{resource[:name]}", "#{[version, *join_options(resource[:install_options])].join(' ')}\n")
  end
  alias update install
  def uninstall = File.delete("/srv/t/crates/#{resource[:name]}")
end
EOF
put $MODS/kit/lib/puppet/provider/service/flag.rb <<'EOF'
Puppet::Type.type(:service).provide(:flag, parent: :base) do
  def startcmd = ['/usr/bin/touch', "/srv/t/#{resource[:name]}.up"]
  def stopcmd = ['/bin/rm', "/srv/t/#{resource[:name]}.up"]
  def statuscmd = ['/usr/bin/test', '-e', "/srv/t/#{resource[:name]}.up"]
  def enabled? = File.exist?("/srv/t/#{name}.on") ? :true : :false
  def enable = File.write("/srv/t/#{name}.on", '')
  def disable = File.delete("/srv/t/#{name}.on")
end
EOF
put $MODS/kit/lib/puppet/type/survey.rb <<'EOF'
Puppet::Type.newtype(:survey) do
  newparam(:name)
  autobefore(:file) { 'answer' }
  def eval_generate
    file = catalog.resource(:file, '/srv/t/answer')
    group = catalog.resource('Kit::Group[g]')
    answers = [file.title, file[:name], file[:ensure], file.is_a?(Puppet::Type.type(:file)), file.tagged?('marked'),
               file.type, file[:require].map(&:ref), catalog.resource(:service, 'up').should(:ensure), group.ref,
               catalog.resources.select { |other| other.type == :package }.map(&:name),
               Puppet::Resource.indirection.find('file//srv/t/crates')[:ensure]]
    file[:content] = answers.map { |answer| "#{answer.inspect}\n" }.join
    []
  end
end
EOF
put $MODS/kit/manifests/group.pp <<'EOF'
define kit::group($size) {}
EOF
for name in old gone pinned; do echo 1.0 | put crates/$name; done
touch down.up down.on bounced.up
manifest <<'EOF'
Package { provider => crate }
Service { provider => flag }
package { 'new': ensure => installed, install_options => ['-q', { '--to' => 'x' }] }
package { 'old': ensure => latest }
package { 'gone': ensure => absent }
package { 'pinned': ensure => '2.0' }
~> service { 'bounced': ensure => running }
service { 'up': ensure => running, enable => true }
service { 'down': ensure => stopped, enable => false }
file { 'answer': path => '/srv/t/answer', ensure => file, tag => 'marked', require => Service['up'] }
kit::group { 'g': size => 3 }
survey { 'it': }
EOF
apply
apply
ls
show answer crates/*
