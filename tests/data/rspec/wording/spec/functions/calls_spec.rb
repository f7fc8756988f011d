# frozen_string_literal: true

require_relative '../recorded'

# A case is a function's name and its arguments, as a YAML list.
describe 'w::one' do
  let(:node) { 'foo.example.com' }

  recorded 'calls' do |text|
    name, *arguments = YAML.safe_load("[#{text}]")
    define_method(:attempt) { find_function(name).execute(*arguments) }
  end

  # A type and a value.
  recorded 'mismatches' do |text|
    arguments = YAML.safe_load("[#{text}]")
    define_method(:attempt) { find_function('assert_type').execute(*arguments) }
  end
end
