# frozen_string_literal: true

require_relative 'core_attribute'
require_relative 'native_resource_proxy'
require_relative 'native_type'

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

      # The parent of Puppet::Type::File::ParameterSource. Its value is always an array, with paths as file: URLs.
      class FileSource < Puppet::Parameter
        def self.normalize(source) = source.sub(%r{/+\z}, '')

        def unsafe_validate(sources)
          stray = Array(sources).grep_v(%r{\A(?:(?:file|puppet|https?):)?/}).first
          raise ArgumentError, "'#{stray}' is no absolute path, nor a file:, puppet: or http(s): URL" if stray
        end

        def unsafe_munge(sources) = Array(sources).map { |one| self.class.normalize(one).sub(%r{\A/}, 'file:///') }
      end

      FILE_PARENTS = { 'mode' => FileMode, 'source' => FileSource }.freeze

      # A provider with these methods has the feature without declaring it.
      FEATURE_METHODS = {
        installable: %i[install], uninstallable: %i[uninstall], reinstallable: %i[reinstall],
        upgradeable: %i[update latest], purgeable: %i[purge], holdable: %i[hold unhold], disableable: %i[disable],
        package_settings: %i[package_settings_insync? package_settings package_settings=],
        refreshable: %i[restart], enableable: %i[enable disable enabled?], maskable: %i[mask],
        manual_startable: %i[manual_start], delayed_startable: %i[delayed_start]
      }.freeze

      # Every native provider of these types has these, so the engine never asks about them.
      FURTHER_FEATURES = { 'user' => %w[allows_duplicates manages_homedir system_users], 'group' => %w[system_groups],
                           'file' => %w[manages_symlinks] }.freeze

      class << self
        def names = @names ||= Native.core_type_names
        def type?(name) = names.include?(name)

        def define(name)
          rows, features, isomorphic, foreign_providers = Native.core_type(name)
          rows = rows.map { |row| CoreAttribute.new(*row) }
          type = Puppet::Type.newtype(name) do
            extend NativeTypeMethods
            include name == 'component' ? ComponentProxy : NativeResourceProxy
            @isomorphic = isomorphic
            @foreign_providers = foreign_providers.split.map(&:to_sym)
            @symbol_words = (rows + CoreAttribute.metaparameters.values).to_h { |it| [it.name.to_sym, it.symbol_words] }
            rows.each { |row| Core.declare_attribute(self, row) }
            @native_attributes = rows.map { |row| row.name.to_sym } | CoreAttribute.metaparameters.keys
          end
          needed = rows.flat_map { |row| row.feature.split }
          declare_features(type, features.split | FURTHER_FEATURES.fetch(name, []) | needed)
        end

        def declare_attribute(type, row)
          options = { parent: (FILE_PARENTS[row.name] if type.name == :file) }
          options[:required_features] = row.feature.split unless row.feature.empty?
          if !row.property && row.words.split.include?('true')
            type.define_method(:"#{row.name}?") { %w[true yes].include?([*self[row.name], row.default].first.to_s) }
          end
          row.property ? type.newproperty(row.name, options) : type.newparam(row.name, options.merge(namevar: row.key))
        end

        def declare_features(type, names)
          names.each { |name| type.feature(name, 'A feature of a core type.', methods: FEATURE_METHODS[name.to_sym]) }
          type
        end

        # The features of a native provider that its Ruby parent must declare, since no methods show them.
        def declared_features(type, provider)
          names = Native.provider_features(type.name.to_s).fetch(provider.to_s).split
          ((names + FURTHER_FEATURES.fetch(type.name.to_s, [])).map(&:to_sym) & type.features) - FEATURE_METHODS.keys
        end

        # Classes and defined resources are all of the type `component`.
        def proxy_for(handle, type, title)
          proxy_type = (@proxy_types ||= {})[type] ||= Puppet::Type.type(type?(type.downcase) ? type : :component)
          proxy = proxy_type.allocate
          proxy.stand_for(handle, type, title)
          proxy
        end
      end
    end
  end
end
