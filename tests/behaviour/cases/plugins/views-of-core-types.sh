# What a module sees of core types: an exec's provider is flushed, a defined resource's values are not symbols, and a
# child of a package provider has none of the features that its parent only declares.
. "${LIB:?}/prelude.sh"
put $MODS/kit/lib/puppet/provider/exec/noted.rb <<'EOF'
Puppet::Type.type(:exec).provide(:noted) do
  def validatecmd(_command) = true
  def extractexe(command) = command
  def run(_command, _check = false) = ['', Struct.new(:exitstatus).new(0)]
  def flush = File.write('/srv/t/notes', "flush #{resource.title}\n", mode: 'a')
end
EOF
echo 'Puppet::Type.type(:package).provide(:child, parent: :apt) {}' | put $MODS/kit/lib/puppet/provider/package/child.rb
put $MODS/kit/lib/puppet/type/survey.rb <<'EOF'
Puppet::Type.newtype(:survey) do
  newparam(:name)
  def generate
    child = Puppet::Type.type(:package).provider(:child)
    features = %i[purgeable upgradeable versionable install_options].select { |name| child.feature?(name) }
    values = %w[Site[a] File[/srv/t/a]].map { |reference| catalog.resource(reference)[:ensure] }
    File.write('/srv/t/notes', "#{features}\n#{values}\n", mode: 'a')
    []
  end
end
EOF
manifest <<'EOF'
define site($ensure) { file { "/srv/t/${title}": ensure => $ensure } }
site { 'a': ensure => present }
survey { 'it': }
exec { 'changed': provider => noted } ~> exec { 'refreshed': provider => noted, refreshonly => true }
EOF
apply
show notes
