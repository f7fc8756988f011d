# frozen_string_literal: true

module Puppet
  module Util
    # What modules use of PuppetDB's terminus: where the site's PuppetDB is, and queries.
    module Puppetdb
      Config = Struct.new(:server_urls) do
        def server = server_urls.first.host
        def port = server_urls.first.port
      end

      class << self
        def config
          entries = Bunraku::Native.ini_entries(File.join(Puppet[:confdir], 'puppetdb.conf'), true)
          Config.new((entries.dig('main', 'server_urls') || 'https://puppetdb:8081').split(',').map { URI(_1.strip) })
        end

        def query_puppetdb(query) = Puppet.lookup(:global_scope).call_function('puppetdb_query', [query])
      end
    end
  end
end
