# frozen_string_literal: true

require_relative 'account'

Puppet::Type.type(:user).provide(:useradd, parent: Puppet::Provider::NameService::ObjectAdd) do
  include Bunraku::Types::NativeAccount
  native :useradd, add: 'useradd', delete: 'userdel', modify: 'usermod', password: 'chage', chpasswd: 'chpasswd'
  options :home, flag: '-d', method: :dir
  options :comment, method: :gecos
  options :groups, flag: '-G'

  # `delete` and `password` are the names of a method and a property, so the commands of those names have none.
  def self.overrides?(name) = !%i[delete password].include?(name) && super
  def password = get(:password)
  def groups = Array(get(:groups)).join(',')

  def groups=(names)
    set(:groups, names.split(','))
  end

  private

  # The type has merged the groups already.
  def native_attributes = { membership: 'inclusive' }
end
