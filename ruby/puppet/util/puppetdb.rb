# frozen_string_literal: true

module Puppet
  module Util
    # What modules use of PuppetDB's terminus: where the site's PuppetDB is, and queries.
    module Puppetdb
      Bunraku.autoloads(self, 'puppet/util/puppetdb', Config: 'config', Http: 'http')

      class NotFoundError < Puppet::Error; end
      class InventorySearchError < Puppet::Error; end

      class << self
        def config = Config.load
        def query_puppetdb(query) = Puppet.lookup(:global_scope).call_function('puppetdb_query', [query])
        def to_wire_time(time) = time.iso8601(3)
      end

      def config = Puppetdb.config
      def profile(*) = yield

      def log_x_deprecation_header(response)
        response['x-deprecation']&.then { |text| Puppet.deprecation_warning("PuppetDB says: #{text}") }
      end
      module_function :log_x_deprecation_header
    end
  end
end
