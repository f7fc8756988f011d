# frozen_string_literal: true

module Bunraku
  module Specs
    # Our own account of an error, with its source line. It is the cause of the exception that a spec sees.
    class Failure < StandardError
      # Raises what Puppet would, for a native error. `original` is the Ruby exception behind it, if any.
      def self.raise_as_puppet(class_name, message, diagnostic, original, suffix: '')
        MissingAPITracker.note_error(original)
        BrokenProviders.note_those_in(message)
        # Puppet lets these through, and so a mock that got the wrong call fails its example.
        raise original if original && !original.is_a?(StandardError)

        cause = new(diagnostic).tap { |failure| failure.set_backtrace([]) }
        raise Object.const_get(class_name).new(message + suffix), cause: cause
      end
    end
  end
end
