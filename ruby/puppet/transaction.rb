# frozen_string_literal: true

require 'time'

module Puppet
  # The engine is native; what Ruby sees of a transaction is its report.
  module Transaction
    # A part of a report. Each field of its data form is also a method.
    class Part
      def initialize(data)
        @data = data
      end

      def time = @data['time'] && Time.parse(@data['time'].to_s)
      def to_data_hash = @data
      def respond_to_missing?(name, _private) = @data.key?(name.to_s.delete_suffix('?'))
      def method_missing(name, *) = @data.fetch(name.to_s.delete_suffix('?')) { super }

      def to_json(*options)
        require 'json'
        @data.to_json(*options)
      end

      def to_yaml
        require 'yaml'
        @data.to_yaml
      end
    end

    # What happened to one property.
    class Event < Part
      def name = @data['name']&.to_sym
      def to_s = message
    end

    # What happened to one resource.
    class Status < Part
      def events = @events ||= @data['events'].map { |event| Event.new(event) }
    end

    # One line of the log.
    class LogEntry < Part
      def level = @data['level'].to_sym
      def tagged?(*names) = tags.intersect?(names.map { |name| name.to_s.downcase })
      def to_s = message
      def to_report = "#{time} #{source} (#{level}): #{message}"
    end

    # A group of counts or timings. `values` holds a name, a label and a number for each.
    class Metric < Part
      def [](name) = values.assoc(name.to_s)&.last || 0
    end

    # The report of one run.
    class Report < Part
      include Util::Logging

      def name = host
      def kind = 'apply'
      def logs = @logs ||= @data['logs'].map { |entry| LogEntry.new(entry) }
      def metrics = @metrics ||= @data['metrics'].transform_values { |metric| Metric.new(metric) }
      def resource_statuses = @resource_statuses ||= @data['resource_statuses'].transform_values { |it| Status.new(it) }
      def to_yaml = super.sub(/\A---/, '--- !ruby/object:Puppet::Transaction::Report')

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
