# frozen_string_literal: true

# Modules ask a file's provider about owners and modes.
Puppet::Type.type(:file).provide(:posix) do
  include Puppet::Util::POSIX
  include Bunraku::Types::NativeProvider
  native :posix

  def uid2name(id) = id.is_a?(Integer) ? get_posix_field(:passwd, :name, id) : id.to_s
  def gid2name(id) = id.is_a?(Integer) ? get_posix_field(:group, :name, id) : id.to_s
  def name2uid(user) = Integer(user, exception: false) || uid(user) || false
  def name2gid(group) = Integer(group, exception: false) || gid(group) || false
  def owner = resource.stat&.uid || :absent
  def group = resource.stat&.gid || :absent
  def mode = resource.stat&.then { |stat| format('%04o', stat.mode & 0o7777) } || :absent

  %i[owner group mode].each do |property|
    define_method(:"#{property}=") { |value| native_change(property, value, source: nil, recurse: nil) }
  end
end
