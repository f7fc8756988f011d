require 'json'

Puppet::Type.type(:site_check).provide(:file) do
  mk_resource_methods

  def exists? = File.exist?(path)
  def create = File.write(path, JSON.generate(port: resource[:port], contacts: resource[:contacts]))
  def destroy = File.delete(path)
  def path = "/etc/checks/#{resource[:name]}"
end
