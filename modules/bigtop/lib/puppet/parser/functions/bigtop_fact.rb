# bigtop_fact(PATH, ...): the first of these dotted facts that the node has, or ''. Puppet 3 has only the flat facts,
# and Puppet 8 only the structured ones, and fails on reading one that is absent.
Puppet::Parser::Functions.newfunction(:bigtop_fact, type: :rvalue, arity: -2) do |paths|
  top = find_global_scope
  values = paths.map do |path|
    name, *keys = path.split('.')
    keys.reduce(top.exist?(name) ? top.lookupvar(name) : nil) { |value, key| value[key] if value.is_a?(Hash) }
  end
  values.compact.first || ''
end
