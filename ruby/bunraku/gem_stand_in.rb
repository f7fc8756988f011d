# frozen_string_literal: true

# Modules mostly want only Gem::Version, which is one small file. Anything else loads all of RubyGems.
module Gem
  class << self
    def const_missing(name)
      if require(name == :Version ? 'rubygems/version' : 'rubygems')
        const_get(name)
      else
        super
      end
    end

    def method_missing(name, ...) = require('rubygems') ? public_send(name, ...) : super
    def respond_to_missing?(name, include_private) = require('rubygems') && respond_to?(name, include_private)
  end
end
