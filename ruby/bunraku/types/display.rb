# frozen_string_literal: true

module Bunraku
  module Types
    # Values as events show them.
    module Display
      def self.show(value)
        case value
        when nil, :undef then ''
        when :default then 'default'
        when Regexp then value.source
        else Native.event_text(Types.plain(value))
        end
      end
    end
  end
end
