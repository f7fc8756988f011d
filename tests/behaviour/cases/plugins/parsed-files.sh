# Providers built on ParsedFile and IniConfig keep what they do not manage, and the mode and links of their files.
. "${LIB:?}/prelude.sh"
put $MODS/kit/lib/puppet/type/port.rb <<'EOF'
Puppet::Type.newtype(:port) do
  ensurable
  newparam(:name)
  newproperty(:number)
  newproperty(:remark)
  newproperty(:target) { defaultto '/srv/t/ports' }
end
EOF
put $MODS/kit/lib/puppet/provider/port/parsed.rb <<'EOF'
require 'puppet/provider/parsedfile'
Puppet::Type.type(:port).provide(:parsed, parent: Puppet::Provider::ParsedFile, default_target: '/srv/t/ports', filetype: :flat) do
  text_line :comment, match: /^#/
  text_line :blank, match: /^\s*$/
  record_line :parsed, fields: %w[name number remark], optional: %w[remark], rts: true
end
EOF
put $MODS/kit/lib/puppet/type/knob.rb <<'EOF'
Puppet::Type.newtype(:knob) { newparam(:name); newproperty(:value) }
EOF
put $MODS/kit/lib/puppet/provider/knob/ini.rb <<'EOF'
require 'puppet/util/inifile'
Puppet::Type.type(:knob).provide(:ini) do
  def ini = @ini ||= Puppet::Util::IniConfig::File.new.tap { |all| all.read('/srv/t/knobs.ini') }
  def value = ini[name.split('/')[0]]&.[](name.split('/')[1]) || :absent
  def value=(value)
    section, key = name.split('/')
    (ini[section] || ini.add_section(section, '/srv/t/knobs.ini'))[key] = value
    ini.store
  end
end
EOF
printf '%s\n' '# by hand' 'ssh   22 secure  shell' '' 'old 1' 'mover 5' 'stray 9' | put real/ports 640
chown daemon:users real/ports
ln -s real/ports ports
printf '%s\n' '; top' '[main]' 'a = 1' '# note' 'long = x' '  y' '' '[other]' 'b=2' >knobs.ini
manifest <<'EOF'
port { 'ssh': number => 2222 }
port { 'old': ensure => absent }
port { 'web': number => 80, remark => 'plain text' }
port { 'mover': target => '/srv/t/more' }
knob { 'main/a': value => 'one' }
knob { 'fresh/c': value => '3' }
EOF
apply
apply
tree
show ports more knobs.ini
find /var/cache/puppet/clientbucket -name contents | wc -l
