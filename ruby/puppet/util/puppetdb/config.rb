# frozen_string_literal: true

require_relative '../puppetdb'

module Puppet
  module Util
    module Puppetdb
      # The settings of puppetdb.conf. Without that file, the one server is the store.
      class Config
        def self.load(path = File.join(Puppet[:confdir], 'puppetdb.conf'))
          return new('server_urls' => "https://#{Bunraku::StoreTransfer::HOST}:8081") unless File.exist?(path)

          new(Bunraku::Native.ini_entries(path, true).fetch('main', {}))
        end

        def initialize(entries)
          @entries = entries
        end

        def server_urls = urls('server_urls', 'https://puppetdb:8081')
        def submit_only_server_urls = urls('submit_only_server_urls', '')
        def server = server_urls.first.host
        def port = server_urls.first.port
        def server_url_timeout = @entries.fetch('server_url_timeout', 30).to_i
        def min_successful_submissions = @entries.fetch('min_successful_submissions', 1).to_i
        def verify_client_certificate = flag('verify_client_certificate', true)
        def include_unchanged_resources? = flag('include_unchanged_resources', false)

        %w[soft_write_failure command_broadcast sticky_read_failover].each do |name|
          define_method(name) { flag(name, false) }
        end

        private

        def urls(name, default) = @entries.fetch(name, default).split(',').map { URI(_1.strip.delete_suffix('/')) }
        def flag(name, default) = @entries.fetch(name, default).to_s == 'true'
      end
    end
  end
end
