# frozen_string_literal: true

require 'bunraku/types/providers'

module Bunraku
  module Specs
    # An agent carries on without a provider whose file cannot be loaded. A spec that depends on one must not.
    module BrokenProviders
      # Bunraku::Types::Providers.
      module OfTypes
        def load_providers
          super
          return if Pretence.active? || MissingAPITracker.ignoring?

          file, error = provider_load_errors.find { |_, reason| !MissingAPI.behind(reason) }
          raise Puppet::Error, "Could not autoload #{file}: #{error.message}", cause: error if file
        end

        def defaultprovider
          super.tap do
            next if Pretence.active? || provider_load_errors.empty?

            Types::BrokenProvider.rivals(self).each { |rival| MissingAPITracker.note(rival.missing_api) }
          end
        end

        private

        def load_provider(name) = MissingAPITracker.ignoring { super }
      end

      # Puppet::Confiner, and so the class of each provider.
      module OfProviders
        def missing_api
          reason = defect_cause
          reason.is_a?(Exception) ? MissingAPI.behind(reason) : reason
        end

        def new(...)
          MissingAPITracker.note(missing_api) unless Pretence.active?
          super
        end
      end

      # The rest of such a file might have made valid what a failed compile complains of.
      def self.note_those_in(message)
        return if Puppet.autoload?(:Type)

        Puppet::Type.eachtype do |type|
          next if type.provider_load_errors.empty? || !message.match?(/\b#{Regexp.escape(type.name)}\[/i)

          type.provider_load_errors.each_value { |error| MissingAPITracker.note_error(error) }
        end
      end

      Types::Providers.prepend(OfTypes)
      Puppet::Confiner.prepend(OfProviders)
    end
  end
end
