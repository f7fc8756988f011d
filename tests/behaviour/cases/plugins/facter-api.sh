# The less common parts of the API for custom facts, and a report processor.
. "${LIB:?}/prelude.sh"
put $MODS/kit/lib/facter/a.rb <<'EOF'
early = Facter.value(:zed)
Facter.add(:early) { setcode { early } }
Facter.add(:by_pattern) { confine kernel: [/^lin/, 'other']; setcode { 'matched' } }
Facter.add(:by_block) { confine(:os) { |os| os['family'] == 'Debian' }; confine { true }; setcode { { sym: [1.5, nil] } } }
Facter.add(:most_confined) { setcode { 'none' } }
Facter.add(:most_confined) { confine kernel: :Linux; setcode { 'one' } }
Facter.add(:slow, timeout: 0.1) { setcode { sleep 5; 'late' } }
Facter.add(:missing) { setcode 'no-such-program --version' }
Facter.add(:piped) { setcode { Facter::Core::Execution.execute('echo " a b " | tr a x; exit 3') + $?.exitstatus.to_s } }
Facter.add(:fallback) { setcode { Facter::Core::Execution.execute('no-such-program', on_fail: 'instead') } }
Facter.add(:located) { setcode { [Facter::Util::Resolution.which('sh').end_with?('/sh'), Facter::Core::Execution.which('nope')] } }
Facter.add(:invalid) { setcode { Object.new } }
Facter.add(:handle) { setcode { [Facter.fact(:kernel).value, Facter.value(:nope), Facter.value('os.family')] } }
Facter.add(:MixedCase) { setcode { false } }
Facter.add(:kernelmajversion) { has_weight 1; setcode { 'overridden' } }
Facter.add(:kernel) { setcode { 'too light' } }
Facter.add(:chained, type: :aggregate) do
  chunk(:second, require: :first) { |first| first + 1 }
  chunk(:first) { 1 }
  aggregate { |chunks| chunks.values.sum }
end
EOF
echo "Facter.add(:zed) { setcode { 'z' } }" | put $MODS/kit/lib/facter/zed.rb
echo 'this is not Ruby (' | put $MODS/kit/lib/facter/broken.rb
put $MODS/kit/lib/puppet/reports/tally.rb <<'EOF'
Puppet::Reports.register_report(:tally) do
  desc 'Writes a few fields.'
  def process
    changed = resource_statuses.values.select(&:changed).map { |it| [it.resource, it.events.map { |e| [e.property, e.status, e.name] }] }
    fields = [host, status, environment, time.class, metrics['resources']['changed'], changed, exit_status,
              raw_summary['events'].sort, logs.select { |log| log.source =~ /File/ }.map(&:level)]
    File.write('/srv/t/tally', fields.map { |field| "#{field.inspect}\n" }.join)
  end
end
EOF
manifest <<'EOF'
$names = [early, by_pattern, by_block, most_confined, slow, missing, piped, fallback, located, invalid, handle, mixedcase,
  kernelmajversion, kernel, chained]
file { '/srv/t/facts': content => $names.map |$name| { "${name}: ${String($facts[$name], '%p')}\n" }.join }
EOF
apply --reports tally
show facts tally
