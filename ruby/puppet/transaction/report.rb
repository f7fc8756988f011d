# frozen_string_literal: true

require_relative '../../bunraku/report_part'
require_relative '../util/metric'

module Puppet
  class Transaction
    # The report of one run.
    class Report
      include Bunraku::ReportPart
      include Util::Logging

      # One line of the log.
      class LogEntry
        include Bunraku::ReportPart

        fields :level, :message, :source, :tags, :time, :file, :line

        def initialize_from_hash(data)
          super
          @level = @level.to_sym
          @tags = Util::TagSet.new(@tags)
        end

        def tagged?(*names) = names.any? { |name| tags.include?(name.to_s.downcase) }
        def to_s = message
        def to_report = "#{time} #{source} (#{level}): #{message}"
      end

      fields :host, :time, :configuration_version, :transaction_uuid, :report_format, :puppet_version, :status,
             :transaction_completed, :noop, :noop_pending, :environment, :logs, :metrics, :resource_statuses,
             :corrective_change, :catalog_uuid, :code_id, :job_id, :server_used, :cached_catalog_status

      # Takes the data of a whole report, or the first fields of an empty one.
      def initialize(*given)
        first_fields = %w[configuration_version environment transaction_uuid job_id time]
        initialize_from_hash(given.first.is_a?(Hash) ? given.first : first_fields.first(given.size).zip(given).to_h)
      end

      def initialize_from_hash(data)
        super
        @logs = @logs.to_a.map { |entry| LogEntry.from_data_hash(entry) }
        @metrics = @metrics.to_h.transform_values { |metric| Util::Metric.from_data_hash(metric) }
        @resource_statuses = @resource_statuses.to_h.transform_values { |it| Resource::Status.from_data_hash(it) }
      end

      def <<(entry) = tap { logs << entry }
      def name = host
      def kind = 'apply'
      def master_used = server_used
      def to_yaml = super.sub(/\A---/, '--- !ruby/object:Puppet::Transaction::Report')
      def has_noop_events?(status) = status.events.any? { |event| event.status == 'noop' }

      def add_metric(name, numbers)
        metrics[name.to_s] = Util::Metric.new(name).tap { |metric| numbers.each { |pair| metric.newvalue(*pair) } }
      end

      def raw_summary
        numbers = metrics.transform_values { |metric| metric.values.to_h { |name, _label, number| [name, number] } }
        (numbers['time'] ||= {})['last_run'] = Time.now.to_i
        { 'version' => { 'config' => configuration_version, 'puppet' => puppet_version } }.merge(numbers)
      end

      def summary = Bunraku::Native.summary_table(raw_summary.transform_values { |numbers| numbers.sort.to_h })

      def exit_status
        return -1 unless metrics['changes']

        failures = metrics['resources'].then { |counts| counts ? counts['failed'] + counts['failed_to_restart'] : 0 }
        Bunraku::Native.detailed_exit_status(metrics['changes']['total'].positive?, failures.positive?)
      end
    end
  end
end
