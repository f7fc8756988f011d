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
          when String then add_text(value.b.strip)
          when Array then value.each { |item| add(item) }
          when Hash then add(value.values)
          end
        end

        def within?(text) = !@known.empty? && text.b.then { |bytes| @known.any? { |secret, _| bytes.include?(secret) } }

        def hide(text)
          return text unless within?(text)

          forms = @known.keys.sort_by { |form| -form.size }
          text.b.gsub(Regexp.union(forms), '[redacted]').force_encoding(text.encoding)
        end

        # Runs the block, whose errors then quote no secret.
        def guard
          yield
        rescue StandardError => e
          within?(e.message) ? raise(Puppet::Error, hide(e.message), e.backtrace, cause: nil) : raise
        end

        private

        # Messages often quote a value with `inspect`, which escapes parts of it.
        def add_text(bytes)
          return if bytes.size < SHORTEST

          @known[bytes] = true
          [bytes, bytes.dup.force_encoding(Encoding::UTF_8)].each { |text| @known[text.inspect[1...-1].b] = true }
        end
      end
    end
  end
end
