# frozen_string_literal: true

module Bunraku
  module Specs
    # Coverage tools fail a run by calling `exit` in an `at_exit` block. Ruby would run those once the program's status
    # is settled.
    module ExitHooks
      module Collecting
        def at_exit(&block) = block.tap { ExitHooks.blocks << block }
      end

      class << self
        def blocks = @blocks ||= []

        # Runs the block, which gives a status, and then the hooks. Gives the last status.
        def around(&)
          [Kernel, Kernel.singleton_class].each { |owner| owner.prepend(Collecting) }
          status = status_of(&)
          status = run_hook(blocks.pop, status) until blocks.empty?
          status
        end

        private

        def status_of
          yield
        rescue SystemExit => e
          e.status
        end

        # A hook finds the status so far in `$!`.
        def run_hook(hook, status)
          raise SystemExit, status
        rescue SystemExit
          status_of { hook.call.then { status } }
        end
      end
    end
  end
end
