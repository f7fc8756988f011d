# frozen_string_literal: true

module Puppet
  # The engine is native; what Ruby sees of a transaction is its outcome.
  class Transaction
    Bunraku.autoloads(self, 'puppet/transaction', Event: 'event', Report: 'report')

    attr_reader :catalog, :report

    def initialize(catalog, report)
      @catalog = catalog
      @report = report
    end

    def resource_status(resource) = report.resource_statuses[resource.to_s]
    def any_failed? = report.resource_statuses.each_value.find { |status| status.failed? || status.failed_to_restart? }
    def changed? = report.resource_statuses.each_value.select(&:changed).map { |it| catalog.resource(it.resource) }
  end
end
