# frozen_string_literal: true

require_relative '../../bunraku/report_part'

module Puppet
  class Resource
    # What happened to one resource.
    class Status
      include Bunraku::ReportPart

      STATES = %i[skipped failed failed_to_restart restarted changed out_of_sync scheduled corrective_change].freeze

      fields :title, :file, :line, :resource, :resource_type, :provider_used, :containment_path, :evaluation_time,
             :tags, :time, :change_count, :out_of_sync_count, :events, *STATES
      STATES.each { |state| define_method(:"#{state}?") { send(state) ? true : false } }

      def initialize_from_hash(data)
        super
        @scheduled = !skipped
        @tags = Util::TagSet.new(@tags)
        @events = @events.map { |event| Transaction::Event.from_data_hash(event) }
        @events.each { |event| describe(event) }
      end

      def source_description = "/#{containment_path.to_a.join('/')}"
      def tagged?(*names) = names.any? { |name| tags.include?(name.to_s.downcase) }

      private

      def describe(event)
        event.resource = resource
        event.file = file
        event.line = line
        event.source_description = [source_description, *event.property].join('/')
      end
    end
  end
end
