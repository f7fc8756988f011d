# frozen_string_literal: true

module Puppet
  # The older faces of the HTTP client.
  module Network
    Bunraku.autoloads(self, 'puppet/network', HttpPool: 'http_pool')

    module HTTP
      Bunraku.autoloads(self, 'puppet/network/http',
                        Connection: 'connection', RedirectionLimitExceededException: 'connection')
    end
  end
end
