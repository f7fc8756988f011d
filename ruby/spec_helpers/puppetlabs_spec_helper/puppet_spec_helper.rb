# frozen_string_literal: true

require 'puppet'
require 'rspec/core'
require 'puppetlabs_spec_helper/puppetlabs_spec_helper'

module PuppetlabsSpec
  # An example finds in @logs what Ruby has logged since it began.
  module Logs
    class << self
      attr_accessor :current
    end

    def initialize(...)
      super
      Logs.current&.push(self) if Puppet::Util::Log.sendlevel?(level)
    end

    Puppet::Util::Log.prepend(self)
  end
end

RSpec.configure do |config|
  config.before do
    @logs = PuppetlabsSpec::Logs.current = []
    @log_level = Puppet::Util::Log.level
  end

  config.after do
    PuppetlabsSpec::Logs.current = nil
    Puppet::Util::Log.level = @log_level if @log_level
  end
end
