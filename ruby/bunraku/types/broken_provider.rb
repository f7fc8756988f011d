# frozen_string_literal: true

module Bunraku
  module Types
    # What takes the place of a provider whose file cannot be loaded. It is unsuitable, and says why.
    module BrokenProvider
      # A `confine` that is all on one line.
      CONFINE = /^\s*confine\b.*[^,{(\[|&\\\s]$/
      NAME = /\.provide[(\s]+[:'"](\w+)/

      # Types ask their provider for defaults and checks while the catalog loads, where an error would fail all of it.
      module Silent
        def method_missing(*) = nil
        def respond_to_missing?(*) = false
      end

      class << self
        # `before` has the type's providers from before the file ran. One that the file only patches stays in use. One
        # that it has defined does not, since the rest of the file may have been meant to complete it.
        def define(type, name, file, error, before)
          source = File.read(file).scrub
          name = (source[NAME, 1] || name).to_sym
          reason = "#{file} cannot be loaded: #{Failures.summary(error)}"
          return Puppet.warning(reason) if before.key?(name) && before[name] == Providers::TABLES[type.name][name]

          Puppet.debug(reason)
          provider = type.provide(name) { self.defect = reason }
          provider.defect_cause = error
          provider.include(Silent)
          source.scan(CONFINE) { |line| try_confine(provider, line) }
        end

        # Another default would go unnoticed, so those are named that might have been chosen on this machine.
        def warn_of_rivals(chosen)
          rivals(chosen.resource_type).each do |rival|
            Puppet.warning("#{chosen.resource_type.name} uses the provider #{chosen.name}, but #{rival.defect}")
          end
        end

        def rivals(type) = type.provider_hash.values.select { |provider| provider.defect && may_suit?(provider) }

        private

        def may_suit?(provider)
          provider.confine_collection.valid?
        rescue ScriptError, NameError
          true
        end

        # The file did not get as far as its confines, which are all that tells for which systems it is.
        def try_confine(provider, line)
          provider.class_eval(line)
        rescue ScriptError, StandardError => e
          Puppet.debug("A confine of #{provider} cannot be tried alone: #{e.message}")
        end
      end
    end
  end
end
