# frozen_string_literal: true

require 'rspec-puppet'
require 'yaml'

# A YAML file that maps each case to the exception that Puppet raises for it. With RECORD set, under the real
# rspec-puppet, the examples fill in the cases that have no exception yet.
module Recorded
  ROOT = File.expand_path('..', __dir__)
  MODULES = "#{ROOT}/spec/fixtures/modules".freeze

  # Makes an example for each case, in a group that the block completes. The group's `attempt` raises.
  def recorded(name, &)
    path = "#{ROOT}/#{name}.yaml"
    cases = YAML.safe_load_file(path)
    after(:context) { File.write(path, YAML.dump(cases, line_width: -1)) } if ENV['RECORD']
    cases.each do |text, expected|
      next if ENV['RECORD'] && expected

      context text do
        class_exec(text, &)
        it('fails as in Puppet') do
          actual = Recorded.outcome { attempt }
          next cases[text] = actual if ENV['RECORD']

          # Puppet alone loses the location of a resource of the Resource API.
          expect(text.start_with?('widget') ? actual.delete_suffix(' (line)') : actual).to eq(expected)
        end
      end
    end
  end

  # Locations keep their form, but not their numbers.
  def self.outcome
    yield
    'no error'
  rescue StandardError => e
    "#{e.class}: #{e.message}".gsub(MODULES, '').gsub(/\b(line|column): \d+/, '\1').gsub(/ on node \S+\z/, ' on node')
  end
end

RSpec.configure do |config|
  config.module_path = Recorded::MODULES
  config.default_facts = { networking: { ip: '192.0.2.1' } }
  config.extend Recorded
end
