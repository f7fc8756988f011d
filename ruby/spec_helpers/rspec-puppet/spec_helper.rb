# frozen_string_literal: true

require 'rspec-puppet'

RSpec.configure do |config|
  manifest = File.expand_path('spec/fixtures/manifests/site.pp')
  config.manifest = manifest if File.file?(manifest)
end
