# frozen_string_literal: true

require 'rspec/expectations'

RSpec::Matchers.define :have_matching_element do |pattern|
  match { |items| items.any? { |item| item =~ pattern } }
end

RSpec::Matchers.define :exit_with do |status|
  supports_block_expectations
  match do |block|
    block.call
    false
  rescue SystemExit => e
    (@status = e.status) == status
  end
  failure_message { "expected an exit with status #{status}, but #{@status ? "it was #{@status}" : 'there was none'}" }
end

RSpec::Matchers.define :have_printed do |text|
  supports_block_expectations
  match do |block|
    streams = [$stdout, $stderr]
    $stdout = $stderr = @printed = StringIO.new
    block.call
    !@printed.string.index(text).nil?
  ensure
    $stdout, $stderr = streams
  end
  failure_message { "expected #{text.inspect} among what was printed:\n#{@printed.string}" }
end
