# frozen_string_literal: true

module Bunraku
  module Agent
    # What Ruby asks the engine about one resource.
    class EngineHandle
      attr_reader :id

      def initialize(id)
        @id = id
      end

      def path = Native.resource_path(id)
      def container = Agent.resource(Native.resource_container(id))

      def reject_late_value(name, why) = Native.resource_reject_late_value(id, name.to_s, Secrets.hide(why))

      def log(level, message, attribute = '')
        Native.resource_log(id, level.to_s, Secrets.hide(message.to_s), attribute.to_s)
      end
    end
  end
end
