# frozen_string_literal: true

module Bunraku
  module Agent
    # Types receive Sensitive values unwrapped, and are free to quote them. This takes them out again.
    module Secrets
      # Blanking every "a" would garble a message, and so give the secret away.
      SHORTEST = 3

      @known = {}

      class << self
        def add(value)
          case value
          when String then @known[value.b.strip] = true if value.b.strip.size >= SHORTEST
          when Array then value.each { |item| add(item) }
          when Hash then add(value.values)
          end
        end

        def within?(text) = !@known.empty? && text.b.then { |bytes| @known.any? { |secret, _| bytes.include?(secret) } }

        def hide(text)
          return text unless within?(text)

          forms = @known.keys.flat_map { |secret| [secret, secret.inspect[1...-1].b] }.sort_by { |form| -form.size }
          text.b.gsub(Regexp.union(forms), '[redacted]').force_encoding(text.encoding)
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
