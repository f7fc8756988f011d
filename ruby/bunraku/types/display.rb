# frozen_string_literal: true

module Bunraku
  module Types
    # Values as events show them.
    module Display
      def self.show(value) = value == :default ? 'default' : Native.event_text(Types.plain(value))
    end
  end
end
