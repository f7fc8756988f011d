Puppet::Parser::Functions.newfunction(:demo_old, type: :rvalue) do |arguments|
  raise Puppet::ParseError, 'demo_old(): nothing given' if arguments.empty?

  arguments.first == 'variable' ? lookupvar('colour') : "old #{arguments.first}"
end
