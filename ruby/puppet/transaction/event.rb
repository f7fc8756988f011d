# frozen_string_literal: true

require_relative '../../bunraku/report_part'

module Puppet
  class Transaction
    # What happened to one property.
    class Event
      include Bunraku::ReportPart
      include Util::Logging
      include Util::Tagging

      EVENT_STATUSES = %w[noop success failure audit].freeze

      fields :audited, :property, :previous_value, :desired_value, :historical_value, :message, :name, :status, :time,
             :redacted, :corrective_change
      attr_accessor :resource, :file, :line, :source_description, :invalidate_refreshes

      def initialize(**fields)
        @audited = @redacted = @corrective_change = false
        @time = Time.now
        fields.each { |name, value| send(:"#{name}=", %i[resource property].include?(name) ? value&.to_s : value) }
      end

      def initialize_from_hash(data)
        super
        @name = @name&.to_sym
      end

      def to_s = message
      def inspect = "#<event #{name}: #{message}>"

      def send_log(level = status == 'failure' ? :err : :notice, text = message)
        Util::Log.create(level:, message: text, source: source_description || property || resource)
      end
    end
  end
end
