# frozen_string_literal: true

# Our own implementation of the API of the gem rspec-puppet, version 5. docs/testing.md says where it differs.

require 'rspec'
require 'fileutils'

module RSpec::Puppet
  class << self
    def rspec_puppet_example? = Bunraku::Specs::Pretence.active?
    def current_example = RSpec.current_example&.example_group_instance
  end
end

require 'bunraku/specs/units'
require 'rspec-puppet/settings'
require 'rspec-puppet/coverage'
require 'rspec-puppet/example'

RSpec.configure do |config|
  config.prepend_before do
    Bunraku::Specs::Isolation.start(node: is_a?(RSpec::Puppet::Support))
    if is_a?(RSpec::Puppet::Support)
      Bunraku::Specs::Pretence.start
    else
      Bunraku::Specs::Compiles.rest(RSpec::Puppet::Settings.setup_for(nil))
    end
  end
end
