# frozen_string_literal: true

# What the helpers of Puppet and of Vox Pupuli both set up for a module's suite.

require 'rspec-puppet'

RSpec.configure do |config|
  fixtures = File.expand_path('spec/fixtures/modules')
  config.environmentpath = File.expand_path('spec')
  config.module_path = Bunraku::Specs.module_path
  config.strict_variables = true

  $LOAD_PATH.concat(Dir.glob('*/spec/lib', base: fixtures).map { |path| "#{fixtures}/#{path}" } - $LOAD_PATH)
end

# Types refuse some attributes to other users. The gems stub this anew for each example, which costs more than most do.
Puppet.features.define_singleton_method(:root?) { true }
