# frozen_string_literal: true

module Puppet
  # The base of Puppet's exceptions.
  class Error < RuntimeError
    attr_accessor :original

    def initialize(message = nil, original = nil)
      super(message.is_a?(String) ? message.scrub : message)
      @original = original
    end
  end

  # An error about a location in a manifest.
  module ExternalFileError
    attr_accessor :file, :line, :pos

    # The column may be left out.
    def initialize(message = nil, file = nil, line = nil, *column_and_original)
      super(message, column_and_original.grep(Exception).first)
      @file = file unless file == ''
      @line = line
      @pos = column_and_original.grep(Integer).first
    end

    def to_s = super + Util::Errors.error_location_with_space(file, line, pos)
  end

  class ParseError < Error; include ExternalFileError; end
  class ResourceError < Error; include ExternalFileError; end
  class DevError < Error; include ExternalFileError; end

  class ParseErrorWithIssue < ParseError
    attr_accessor :issue_code, :arguments

    def self.from_issue_and_stack(issue, arguments = {})
      new(issue.format(arguments), *Pops::PuppetStack.top_of_stack).tap do |error|
        error.issue_code = issue.issue_code
        error.arguments = arguments
      end
    end
  end

  class PreformattedError < ParseErrorWithIssue; end
  class ExecutionFailure < Error; end
  class MissingCommand < Error; end
  class ImportError < ParseError; end
  class LockError < Error; end

  module DataBinding
    class LookupError < Error; end
    class RecursiveLookupError < LookupError; end
  end
end
