# frozen_string_literal: true

require_relative 'account'

Puppet::Type.type(:group).provide(:groupadd, parent: Puppet::Provider::NameService::ObjectAdd) do
  include Bunraku::Types::NativeAccount
  native :groupadd, add: 'groupadd', delete: 'groupdel', modify: 'groupmod'
  options :members, flag: '-M', method: :mem

  # `delete` is the name of a method, so the command of that name has none.
  def self.overrides?(name) = name != :delete && super
end
