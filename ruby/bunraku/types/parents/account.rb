# frozen_string_literal: true

module Bunraku
  module Types
    # What the parents `useradd` and `groupadd` share. A child changes a command by overriding `addcmd`, `modifycmd` or
    # `deletecmd`, where `super` gives the one that the native provider would run.
    module NativeAccount
      def self.included(provider) = provider.include(NativeProvider)

      def exists? = native_state(:ensure, 'present') == 'present'
      def get(property) = native_state(property, @resource&.[](property) || stand_in_value(property))
      def addcmd = native_command(:ensure, 'present', declared_properties)
      def deletecmd = native_command(:ensure, 'absent')
      def modifycmd(property, value) = native_command(property, value)
      def delete = self.class.overrides?(:deletecmd) ? super : native_change(:ensure, 'absent')
      def has_sensitive_data?(property = nil) = property == :password

      def create
        return native_change(:ensure, 'present', declared_properties) unless self.class.overrides?(:addcmd)

        change('create', addcmd, false)
        declared_properties.each { |property, value| native_change(property, value) if made_afterwards?(property) }
      end

      # A password is given on standard input, so there is no command for a child to change.
      def set(property, value)
        self.class.overrides?(:modifycmd) && property != :password ? super : native_change(property, value)
      end

      private

      def made_afterwards?(property) = property.start_with?('password') || property == :members
      def stand_in_value(property) = { expiry: 'absent', groups: [], members: [] }.fetch(property, '0')

      def declared_properties
        supported = resource.class.validproperties.select { |property| self.class.supports_parameter?(property) }
        resource.original_parameters.slice(*supported - [:ensure])
      end

      # The first command of a change, which is not made.
      def native_command(property, value, others = {})
        first = nil
        native_change(property, value, others, lambda { |words, *|
          first = words
          raise Puppet::Error, 'only the command was wanted'
        })
        ['true']
      rescue Puppet::Error
        first or raise
      end
    end
  end
end
