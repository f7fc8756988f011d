#!/bin/sh
# Late Deferred values: whatever reads one first gets it, once, and what reads it in vain fails with nothing written.
# needs: vendored
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"

lib=modules/m/lib/puppet
mkdir -p $lib/functions $lib/type $lib/provider/reader $lib/provider/item
# One function gives a stale answer when it is called too soon, and the other fails.
cat >$lib/functions/peek.rb <<'END'
Puppet::Functions.create_function(:peek) do
  def peek(path) = File.exist?(path) ? File.read(path) : 'too soon'
end
END
cat >$lib/functions/fetch.rb <<'END'
Puppet::Functions.create_function(:fetch) do
  def fetch(path) = File.read(path).tap { File.write("#{path}.calls", 'x', mode: 'a') }
end
END
cat >$lib/type/reader.rb <<'END'
Puppet::Type.newtype(:reader) do
  ensurable
  newparam(:name)
  newparam(:hook)
  newparam(:way) { defaultto 'index' }
  newparam(:other)
  newparam(:text) { validate { |text| raise ArgumentError, 'not that' if text == 'invalid' } }
  newparam(:derived) { defaultto { "from #{resource[:text]}" } }
  newparam(:precedes)

  # As careless modules do, it carries on after an error.
  def look(hook)
    return [] unless self[:hook] == hook

    seen = begin
      self[:other] ? catalog.resource(self[:other])[self[:way]] : own_text
    rescue StandardError
      nil
    end
    File.write("#{name}.seen", seen.inspect)
    []
  end

  def own_text
    { 'index' => -> { self[:text] }, 'to_hash' => -> { to_hash[:text] }, 'object' => -> { parameter(:text).value },
      'original' => -> { original_parameters[:text] }, 'ivar' => -> { {}.merge(@parameters)[:text].value },
      'default' => -> { self[:derived].delete_prefix('from ') } }.fetch(self[:way]).call
  end

  def initialize(declaration)
    super
    look('initialize')
  end

  validate { look('validate') }
  autorequire(:file) { look('autorequire') }
  autobefore(:notify) { self[:precedes] }
  %w[generate eval_generate pre_run_check].each { |hook| define_method(hook) { look(hook) } }
  def finish = super.then { look('finish') }
end
END
cat >$lib/provider/reader/plain.rb <<'END'
Puppet::Type.type(:reader).provide(:plain) do
  def self.prefetch(resources) = resources.each_value { |resource| resource.look('prefetch') }
  def exists? = false
  def create = File.write(resource.name, resource[:text])
end
END
cat >$lib/type/item.rb <<'END'
require 'puppet/resource_api'
Puppet::ResourceApi.register_type(
  name: 'item', desc: '', features: ENV['FEATURES'].to_s.split,
  attributes: { ensure: { type: 'Enum[present, absent]', desc: '', default: 'present' },
                name: { type: 'String', desc: '', behaviour: :namevar },
                text: { type: 'Variant[String, Sensitive[String]]', desc: '' } }
)
END
cat >$lib/provider/item/item.rb <<'END'
class Puppet::Provider::Item::Item
  def get(_context) = []
  def canonicalize(_context, items) = items.each { |item| item[:text] = item.fetch(:text).upcase }

  def set(_context, changes)
    changes.each do |name, change|
      text = change[:should][:text]
      File.write(name, text.respond_to?(:unwrap) ? "wrapped #{text.unwrap}" : text)
    end
  end
end
END

# late STATUS [FLAG...]: applies the manifest on standard input, in which $d is the directory `d`.
late() {
  # shellcheck disable=SC2016  # Puppet expands these.
  { echo '$d = "${t}/d"'; cat; } >site.pp
  apply "$@" --no-preprocess_deferred --basemodulepath "$T/modules:\$vendormoduledir"
}
afresh() { rm -rf d; mkdir d; }

readers=$(cat <<'END'
$cases = ['initialize', 'validate', 'finish', 'generate', 'pre_run_check', 'autorequire', 'prefetch', 'eval_generate']
  .map |$hook| { ['index', 'to_hash', 'object', 'original', 'ivar', 'default'].map |$way| { "${hook}-${way}" } }.flatten
$cases.each |$case| {
  [$hook, $way] = $case.split('-')
  reader { "${d}/${case}": ensure => present, hook => $hook, way => $way, text => Deferred('fetch', ["${d}/value"]) }
}
notify { 'unrelated': }
END
)
afresh
printf value >d/value
echo "$readers" | late 2
[ "$(cat d/*.seen)" = "$(printf '"value"%.0s' $(seq 48))" ] || fail "a reader saw something else: $(cat d/*.seen)"
[ "$(wc -c <d/value.calls)" -eq 48 ] || fail 'a function was not called exactly once'
afresh
echo "$readers" | late 6
[ -z "$(ls d)" ] || fail "something was written without its value: $(ls d)"
said '49 resources: 1 changed, 48 failed'

# A value that nothing reads early sees the work of earlier resources, even if its siblings are read.
afresh
late 2 <<'END'
file { "${d}/value": content => 'fresh' }
$value = Deferred('peek', ["${d}/value"])
reader { "${d}/ruby": ensure => present, hook => 'generate', other => "File[${d}/native]", way => 'mode', text => $value }
file { "${d}/native": content => $value, mode => Deferred('sprintf', ['0600']) }
exec { 'late': command => Deferred('sprintf', ['/bin/sh -c "printf %s >%s"', $value, "${d}/exec"]) }
item { "${d}/item": text => Sensitive($value) }
concat { "${d}/whole": }
concat::fragment { 'piece': target => "${d}/whole", content => $value }
END
for name in ruby native exec whole; do holds d/$name fresh; done
holds d/item 'wrapped fresh'
holds d/ruby.seen '"0600"'

# A native default that follows from a late value, `canonicalize`, and a value that turns out to be undef.
afresh
export FEATURES=canonicalize
late 2 <<'END'
reader { "${d}/kind": hook => 'generate', other => "File[${d}/native]", way => 'ensure' }
file { "${d}/native": content => Deferred('sprintf', ['x']) }
item { "${d}/item": text => Deferred('sprintf', ['quiet']) }
reader { "${d}/undef": ensure => present, hook => 'validate', way => Deferred('dig', [{}, 'none']), text => 'default' }
END
unset FEATURES
holds d/kind.seen :file
holds d/item QUIET
holds d/undef.seen '"default"'

# What prefetch or autorequire read too soon is tried again, and the provider's other resources do not wait for it.
afresh
echo '10.0.0.9 kept' | tee d/hosts >d/other-hosts
late 2 <<'END'
host { 'first': ip => '10.0.0.1', target => "${d}/hosts" }
-> file { "${d}/value": content => "${d}/other-hosts" }
-> host { 'second': ip => '10.0.0.2', target => Deferred('fetch', ["${d}/value"]) }
-> host { 'third': ip => '10.0.0.3', target => "${d}/hosts" }
file { "${d}/path": content => "${d}/lines" }
-> file_line { 'line': path => Deferred('fetch', ["${d}/path"]), line => 'added' }
file { "${d}/target": ensure => link, target => Deferred('sprintf', ["${d}/lines"]), notify => Exec['sees'] }
exec { 'sees': command => "/bin/test -e ${d}/target", refreshonly => true }
file { "${d}/lines": ensure => file }
END
[ "$(grep -v '^#' d/hosts | cut -f2 | xargs)" = 'kept first third' ] || fail "hosts holds $(cat d/hosts)"
[ "$(grep -v '^#' d/other-hosts | cut -f2 | xargs)" = 'kept second' ] || fail "other-hosts holds $(cat d/other-hosts)"
holds d/lines added
holds d/value.calls x

# A relationship that is known only when the other resource has had its turn, and values that a type refuses.
afresh
late 6 <<'END'
notify { 'should follow': }
-> file { "${d}/value": content => 'should follow' }
-> reader { "${d}/overtaken": ensure => present, text => 'x', precedes => Deferred('fetch', ["${d}/value"]) }
reader { "${d}/invalid": ensure => present, hook => 'prefetch', text => Deferred('sprintf', ['invalid']) }
reader { "${d}/valid": ensure => present, text => 'x' }
file { "${d}/both": content => Deferred('sprintf', ['x']), source => '/etc/passwd' }
END
said 'came too late' 'not that' 'more than one of content, source, target'
missing d/overtaken d/invalid d/invalid.seen d/both
holds d/valid x

# The file of a concat that fails is not made empty, even where tags choose it alone; nor is it purged.
for cause in "content => Deferred('fail', ['no value'])" "source => '/nowhere'"; do
  for flag in --no-noop --tags=file; do
    afresh
    echo "concat_file { \"\${d}/whole\": } concat_fragment { 'f': target => \"\${d}/whole\", $cause }" | late 4 "$flag"
    missing d/whole
  done
done
for backup in "Deferred('fail', ['no value'])" "'.not/a/suffix'"; do
  afresh
  echo old >d/whole
  late 4 <<END
file { \$d: ensure => directory, recurse => true, purge => true }
concat_file { "\${d}/whole": backup => $backup }
END
  holds d/whole old
  said 'not purged, because'
done

# The function of a resource that is skipped is not called, and one that the graph needs stops the run.
afresh
printf value >d/value
late 4 <<'END'
exec { '/bin/false': } -> file { "${d}/skipped": content => Deferred('fetch', ["${d}/value"]) }
END
missing d/value.calls
late 1 <<'END'
file { "${d}/first": ensure => file }
file { 'second': path => Deferred('fail', ['no path']) }
END
missing d/first
