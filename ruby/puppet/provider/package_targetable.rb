# frozen_string_literal: true

module Puppet
  class Provider
    class Package
      # The parent of providers for which a resource can name the program, in `command`. A child defines
      # `provider_command`, and `instances` with such a program as its argument.
      class Targetable < Package
        def self.prefetch(packages)
          own = packages.values.first.catalog.resources.select do |resource|
            resource.type == resource_type.name && resource.provider.instance_of?(self)
          end
          own.group_by { |package| package[:command] }.each do |program, group|
            found = instances(program).to_h { |instance| [instance.name, instance] }
            group.each { |package| package.provider = found[package[:name]] if found[package[:name]] }
          end
        end

        def self.validate_command(program)
          raise Error, "the program of the provider #{name} is not installed" unless program
          raise Error, "the provider #{name} needs #{program}, which does not exist" unless File.file?(program)
        end

        def resource_or_provider_command = resource[:command] || self.class.provider_command
        def to_s = "#{super}(command=#{resource&.[](:command) || 'default'})"
      end
    end
  end
end
