# bigtop_setting(NAME, DEFAULT): the top-scope variable NAME, as a classifier sets it; or else the row NAME of
# extlookup's CSV files, if the site has any; or else DEFAULT, which also gives the result its shape.
Puppet::Parser::Functions.newfunction(:bigtop_setting, type: :rvalue, arity: 2) do |(name, default)|
  top = find_global_scope
  found = top.exist?(name) ? top.lookupvar(name) : nil
  found = function_extlookup([name, '']) if found.nil? && top.exist?('extlookup_datadir')
  if [nil, ''].include?(found)
    default
  elsif default.is_a?(Hash) && !found.is_a?(Hash)
    Array(found).each_with_object({}) do |cell, properties|
      key, value = cell.split('=', 2)
      raise Puppet::ParseError, "each cell of the setting #{name} must be PROPERTY=VALUE, not '#{cell}'" unless value

      properties[key] = value
    end
  else
    default.is_a?(Array) ? Array(found) : found
  end
end
