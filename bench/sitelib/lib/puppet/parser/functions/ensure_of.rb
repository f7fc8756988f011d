Puppet::Parser::Functions.newfunction(:ensure_of, type: :rvalue, arity: 2) do |(enabled, kind)|
  enabled ? kind : 'absent'
end
