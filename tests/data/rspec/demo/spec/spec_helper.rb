require 'rspec-puppet'

RSpec.configure do |config|
  config.module_path = File.expand_path('fixtures/modules', __dir__)
  config.manifest = File.expand_path('fixtures/manifests/hosts.pp', __dir__)
  config.default_facts = { os: { family: 'Debian', name: 'Debian', release: { major: '12' } }, colour: 'grey',
                           networking: { ip: '192.0.2.1' } }
  config.default_node_params = { 'tier' => 'default' }
  config.facter_implementation = :rspec
end
