# frozen_string_literal: true

module Puppet
  module Pops
    # Names and numbers as a manifest writes them.
    module Utils
      class << self
        def is_absolute?(name) = name.start_with?('::')
        def name_to_segments(name) = name.split('::')
        def relativize_name(name) = name.delete_prefix('::')
        def is_numeric?(value) = value.is_a?(Numeric) || Patterns::NUMERIC.match?(relativize_name(value.to_s))

        def to_n(value)
          return value if value.is_a?(Numeric)

          Types::PNumericType::DEFAULT.create(relativize_name(value)) if value.is_a?(String) && is_numeric?(value)
        rescue Puppet::Error
          nil
        end
      end
    end

    # The forms of those.
    module Patterns
      NUMERIC = /\A[ \t]*[-+]?[ \t]*(?:0[xX]\h+|\d+(?:\.\d+)?(?:[eE]-?\d+)?)[ \t]*\z/
      NAME = CLASSREF = /\A(?:::)?[a-z]\w*(?:::[a-z]\w*)*\z/
      CLASSREF_DECL = /\A[a-z]\w*(?:::[a-z]\w*)*\z/
      CLASSREF_EXT = /\A(?:::)?[A-Z]\w*(?:::[A-Z]\w*)*\z/
      VAR_NAME = /\A(?:::)?(?:[a-z]\w*::)*[a-z_]\w*\z/
      PARAM_NAME = /\A[a-z_]\w*\z/
    end
  end
end
