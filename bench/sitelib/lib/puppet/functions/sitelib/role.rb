# Sets a variable that the hierarchy names, in the middle of a compile.
Puppet::Functions.create_function(:'sitelib::role') do
  def role(name)
    closure_scope['_role'] = name
  end
end
