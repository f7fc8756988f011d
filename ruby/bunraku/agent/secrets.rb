# frozen_string_literal: true

module Bunraku
  module Agent
    # Types receive Sensitive values unwrapped, and are free to quote them. The program's redactor takes them out again.
    module Secrets
      class << self
        def add(value) = Native.add_secrets(value)
        def within?(text) = Native.secrets? && Native.secret_within?(text)
        def hide(text) = Native.secrets? ? Native.redact(text) : text

        # Runs the block, whose errors then quote no secret.
        def guard
          yield
        rescue StandardError => e
          within?(e.message) ? raise(Puppet::Error, hide(e.message), e.backtrace, cause: nil) : raise
        end
      end
    end
  end
end
