# frozen_string_literal: true

module Bunraku
  module Agent
    # Types receive Sensitive values unwrapped, and are free to quote them. The program's redactor takes them out again.
    module Secrets
      class << self
        # Symbols such as :absent are the type's words, and no secrets.
        def add(value)
          case value
          when Array then value.each { |item| add(item) }
          when Hash then add(value.values)
          when String, Integer, Puppet::Pops::Types::PSensitiveType::Sensitive then Native.add_secrets(value)
          end
        end

        def within?(text) = Native.secrets? && Native.secret_within?(text)
        def hide(text) = Native.secrets? ? Native.redact(text) : text

        # A type that gets a Sensitive value still wrapped may make a string of it. That does no harm in a log, so it is
        # refused only where it reaches a command or a file. The block tells whether it has.
        def refuse_placeholder
          return unless Puppet::Pops::Types::PSensitiveType::Sensitive.made_placeholder && yield

          raise Puppet::Error, "the module would write 'Sensitive [value redacted]' in place of a secret; unwrap the " \
                               'value in the manifest, and wrap the whole attribute in Sensitive'
        end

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
