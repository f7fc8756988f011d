Puppet::Parser::Functions.newfunction(:cluster_members, type: :rvalue, arity: 2) do |(hosts, cluster)|
  hosts.select { |_name, host| host['cluster'] == cluster }.keys.sort
end
