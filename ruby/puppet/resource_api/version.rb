# frozen_string_literal: true

module Puppet
  module ResourceApi
    # The release whose interface this is.
    VERSION = '1.9.0'
  end
end
