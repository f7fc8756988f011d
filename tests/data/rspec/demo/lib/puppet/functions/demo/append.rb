Puppet::Functions.create_function(:'demo::append') do
  def append(list) = list << 1
end
