# frozen_string_literal: true

require_relative 'core_attribute'
require_relative 'native_resource_proxy'

module Bunraku
  module Types
    # Ruby classes for the native types, made from their tables when a module first asks for one.
    module Core
      # The parent of Puppet::Type::File::Mode, from which modules derive attributes of their own.
      class FileMode < Puppet::Property
        include Puppet::Util::SymbolicFileMode

        def unsafe_munge(mode) = normalize_symbolic_mode(mode)
        def unsafe_unmunge(mode) = mode && display_mode(mode)

        def unsafe_validate(mode)
          return if mode.is_a?(String) && valid_symbolic_mode?(mode)

          raise ArgumentError, "a mode is a string such as '0644' or 'u=rw,go=r', not #{mode.inspect}"
        end
      end

      # A provider with these methods has the feature without declaring it.
      FEATURE_METHODS = {
        installable: %i[install], uninstallable: %i[uninstall], reinstallable: %i[reinstall],
        upgradeable: %i[update latest], purgeable: %i[purge], holdable: %i[hold unhold], disableable: %i[disable],
        package_settings: %i[package_settings_insync? package_settings package_settings=],
        refreshable: %i[restart], enableable: %i[enable disable enabled?], maskable: %i[mask]
      }.freeze

      class << self
        def names = @names ||= Native.core_type_names
        def type?(name) = names.include?(name)

        def define(name)
          rows, features, isomorphic = Native.core_type(name)
          rows = rows.map { |row| CoreAttribute.new(*row) }
          type = Puppet::Type.newtype(name) do
            extend NativeTypeMethods
            include name == 'component' ? ComponentProxy : NativeResourceProxy
            @isomorphic = isomorphic
            @symbol_words = (rows + CoreAttribute.metaparameters.values).to_h { |it| [it.name.to_sym, it.symbol_words] }
            rows.each { |row| Core.declare_attribute(self, row) }
          end
          declare_features(type, features.split | rows.flat_map { |row| row.feature.split })
        end

        def declare_attribute(type, row)
          return type.newparam(row.name, namevar: row.key) unless row.property

          type.newproperty(row.name, parent: (FileMode if type.name == :file && row.name == 'mode'))
        end

        def declare_features(type, names)
          names.each { |name| type.feature(name, 'A feature of a core type.', methods: FEATURE_METHODS[name.to_sym]) }
          type
        end

        # By provider, the features of the native one that its Ruby parent must declare, since no methods show them.
        def declared_features(type)
          Native.provider_features(type.name.to_s).to_h do |name, features|
            [name.to_sym, (features.split.map(&:to_sym) & type.features) - FEATURE_METHODS.keys]
          end
        end

        # Classes and defined resources are all of the type `component`.
        def proxy_for(handle, type, title)
          proxy_type = (@proxy_types ||= {})[type] ||= Puppet::Type.type(type?(type.downcase) ? type : :component)
          proxy_type.allocate.tap { |proxy| proxy.stand_for(handle, type, title) }
        end
      end
    end
  end
end
