# frozen_string_literal: true

module Puppet
  module Pops
    # Named errors, which functions raise with ParseErrorWithIssue.from_issue_and_stack.
    module Issues
      # Its block makes the message, and sees each argument as a method.
      Issue = Struct.new(:issue_code, :arg_names, :wording) do
        def format(arguments = {})
          names = [:semantic] | arg_names
          Struct.new(*names).new(*arguments.values_at(*names)).instance_exec(&wording)
        end
      end

      def self.issue(code, *names, &wording) = Issue.new(code, names, wording)
      def self.hard_issue(...) = issue(...)

      TASK_OPERATION_NOT_SUPPORTED_WHEN_COMPILING = issue(:TASK_OPERATION_NOT_SUPPORTED_WHEN_COMPILING, :operation) do
        "the task operation '#{operation}' cannot be used while a catalog compiles"
      end
      TASK_MISSING_BOLT = issue(:TASK_MISSING_BOLT, :action) { "it takes Bolt to #{action}" }
      RUNTIME_ERROR = issue(:RUNTIME_ERROR, :detail) { detail.to_s }
    end
  end
end
