# frozen_string_literal: true

# Moves the catalog's files below `root`, and gives its other resources stand-ins that keep their state there.
Puppet::Functions.create_function(:'sandbox::confine') do
  def confine(root)
    closure_scope.catalog.resources.each do |resource|
      case resource.type
      when 'File' then confine_file(resource, root)
      when 'Package', 'Service', 'User', 'Group' then resource[:provider] = 'sandbox'
      when 'Exec' then confine_exec(resource, root)
      end
      # This machine does not know the group.
      resource.delete(:gid) if resource.type == 'User'
    end
    nil
  end

  def confine_file(resource, root)
    resource[:path] = File.join(root, resource.title)
    resource.delete(:owner)
    resource.delete(:group)
  end

  # The programs there only print.
  def confine_exec(resource, root)
    resource[:command] = resource[:command].sub(%r{\A\S*/}, '')
    resource[:path] = File.join(root, 'bin')
  end
end
