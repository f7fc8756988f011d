# frozen_string_literal: true

# usage: compare_facts.rb LABEL THEIRS OURS
# Prints where two JSON files of facts differ, and fails if they do.
require 'json'

# These change from one moment to the next, so only their types must agree.
VOLATILE = /\A(load_averages|system_uptime|uptime|(memory|swap)free|memory\.\w+\.(available|used|capacity)|
               mountpoints\..*\.(available|used|capacity))/x

def leaves(value, path = [])
  return { path.join('.') => value } unless value.is_a?(Hash) && !value.empty?

  value.map { |key, item| leaves(item, path + [key]) }.reduce(:merge)
end

label, *files = ARGV
theirs, ours = files.map { |file| JSON.parse(File.read(file)).compact }
# Facter has no mount points without the sys-filesystem gem, which Debian does not install with it.
unless theirs.key?('mountpoints')
  ours.delete('mountpoints')
  ours.fetch('partitions', {}).each_value { |partition| partition.delete('mount') }
end
theirs, ours = [theirs, ours].map do |facts|
  values = leaves(facts).to_h { |path, value| [path, VOLATILE.match?(path) ? value.class : value] }
  Hash.new(:absent).merge(values)
end
differing = (theirs.keys | ours.keys).reject { |path| theirs[path].eql?(ours[path]) }
differing.each { |path| puts "#{label}: #{path}: Facter #{theirs[path].inspect}, ours #{ours[path].inspect}" }
puts "#{label}: #{theirs.size} values, #{differing.size} differ"
exit differing.empty?
