# frozen_string_literal: true

require_relative '../puppetdb'

module Puppet
  module Util
    module Puppetdb
      # Tries a query on each of the servers in turn.
      class Http
        class << self
          # Yields the HTTP client, the URL and an SSL context, and gives the reply that the block has got.
          def action(path, mode)
            raise Puppet::Error, "module code can only query PuppetDB, so the mode cannot be #{mode}" if mode != :query

            config = Puppetdb.config
            outcomes = config.server_urls.map do |server|
              url = URI("#{server}/#{path.delete_prefix('/')}")
              outcome = attempt(config) { yield Puppet.runtime[:http], url, ssl_context(config) }
              return outcome if answer?(outcome)

              outcome
            end
            raise failure(path, config.server_urls.zip(outcomes))
          end

          private

          # The reply, or the error that kept it from coming.
          def attempt(config, &)
            Timeout.timeout(config.server_url_timeout, &)
          rescue Puppet::HTTP::ResponseError => e
            e.response
          rescue Timeout::Error, Puppet::HTTP::HTTPError, SSL::SSLError => e
            e
          end

          def ssl_context(config)
            return if config.verify_client_certificate

            files = X509::CertProvider.new
            revocation = Puppet[:certificate_revocation]
            SSL::SSLProvider.new.create_root_context(cacerts: files.load_cacerts(required: true), revocation:,
                                                     crls: revocation ? files.load_crls(required: true) : [])
          end

          def answer?(outcome) = !outcome.is_a?(Exception) && outcome.code < 500 && outcome.code != 404

          # A server that is still starting answers 404 too, but not in JSON.
          def unknown_item?(reply) = !reply.is_a?(Exception) && reply.code == 404 && reply.body&.start_with?('{')

          def failure(path, tries)
            return NotFoundError.new("PuppetDB has no #{path}") if unknown_item?(tries.last.last)

            reasons = tries.map do |server, outcome|
              "#{server}: #{outcome.is_a?(Exception) ? outcome.message : "#{outcome.code} #{outcome.reason}"}"
            end
            Puppet::Error.new("no PuppetDB answered #{path[/[^?]*/]} (#{reasons.join('; ')})")
          end
        end
      end
    end
  end
end
