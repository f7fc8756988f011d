# frozen_string_literal: true

module Puppet
  class Provider
    class NameService
      # For tools in the manner of useradd, which take a flag for each property.
      class ObjectAdd < NameService
        def deletecmd = [command(:delete), resource[:name]]
        def flag(property) = self.class.option(property, :flag) || "-#{property[0]}"
      end
    end
  end
end
