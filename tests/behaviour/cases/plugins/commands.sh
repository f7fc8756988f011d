# The commands that a module's Ruby runs: as another user, within `asuser`, and from a relative search path.
. "${LIB:?}/prelude.sh"
put $MODS/kit/lib/puppet/type/survey.rb <<'EOF'
Puppet::Type.newtype(:survey) do
  newparam(:name)
  def note(text) = File.write('/srv/t/notes', "#{text}\n", mode: 'a')
  def run(command, options) = Puppet::Util::Execution.execute(command, options).strip
  def ids(options) = [run(%w[id -u], options), run(%w[id -g], options)]

  def generate
    note ids(uid: 'daemon', gid: 'nogroup')
    within = Puppet::Util::SUIDManager.asuser('daemon') do
      [ids({}), ids(uid: 'daemon'), ids(gid: 'daemon'), Process.euid, Process.egid]
    end
    note within
    note [Process.euid, Process.egid]
    note run(%w[tool x], cwd: '/srv/t/app', custom_environment: { 'PATH' => 'bin' })
    []
  end
end
EOF
echo 'echo "tool $1"' | put app/bin/tool 755
echo "survey { 'it': }" | manifest
apply
show notes
