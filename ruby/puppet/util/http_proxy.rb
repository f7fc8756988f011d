# frozen_string_literal: true

Puppet::Util::HttpProxy = Puppet::HTTP::Proxy
