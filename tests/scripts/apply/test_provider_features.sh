#!/bin/sh
# A module's provider of a core type manages the attributes whose features it declares, and no others.
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"
mkdir -p modules/m/lib/puppet/provider/user
cat >modules/m/lib/puppet/provider/user/notes.rb <<END
Puppet::Type.type(:user).provide(:notes) do
  has_feature :manages_shell
  def exists? = true
  %w[shell expiry].each do |property|
    define_method(property) { :absent }
    define_method("#{property}=") { |value| File.write("$T/#{property}", value) }
  end
end
END
echo "user { 'nobody': provider => notes, shell => '/bin/sh', expiry => '2040-01-01' }" >site.pp
apply 2 --modulepath modules
holds shell /bin/sh
missing expiry

# One with the name of a native provider takes its place, also as the default.
sed 's/provide(:notes)/provide(:useradd)/' modules/m/lib/puppet/provider/user/notes.rb >modules/m/lib/puppet/provider/user/useradd.rb
echo "user { 'no such user': shell => '/bin/replaced' }" >site.pp
apply 2 --modulepath modules
holds shell /bin/replaced
