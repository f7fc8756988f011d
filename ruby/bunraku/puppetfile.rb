# frozen_string_literal: true

module Bunraku
  # Runs a Puppetfile and notes its declarations, for src/deploy to judge. It has a Ruby process to itself.
  class Puppetfile
    # Reads the file's text from standard input, and prints JSON. What the file prints goes to standard error.
    def self.main
      require 'json'
      answer = $stdout.dup
      $stdout.reopen($stderr)
      answer.write(JSON.generate(evaluate($stdin.read, ARGV.shift)))
      answer.close
    end

    def self.evaluate(text, path)
      calls = []
      new(calls).instance_eval(text, path, 1)
      { calls: }
    rescue ScriptError, StandardError, SystemExit, SystemStackError => e
      { failure: describe(e, path) }
    end

    def self.describe(error, path)
      message = error.message.scrub
      if error.is_a?(SyntaxError) && (found = message.match(/\A(.+?):(\d+): (.*)/))
        return { file: found[1], line: found[2].to_i, message: found[3] }
      end

      message = 'is a comma missing before this line?' if error.is_a?(NoMatchingPatternError)
      line = error.backtrace_locations&.find { |frame| frame.path == path }&.lineno
      { line:, message: message.lines.first.to_s.chomp }
    end

    def initialize(calls)
      @bunraku_calls = calls
    end

    def inspect = 'the Puppetfile'

    %w[mod forge moduledir].each do |name|
      define_method(name) do |*given|
        options = given.last.is_a?(Hash) ? given.pop : {}
        arguments = (given.map { |value| [nil, value] } + options.to_a).map do |key, value|
          { key: key&.to_s, type: value.class.name, text: value.to_s }
        end
        location = caller_locations(1, 1).first
        @bunraku_calls << { name:, arguments:, file: location.path, line: location.lineno }
        nil
      end
    end
  end
end
