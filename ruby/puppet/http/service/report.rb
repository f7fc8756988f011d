# frozen_string_literal: true

module Puppet
  module HTTP
    # Where reports go.
    class Service::Report < Service
      SETTINGS = %i[report_server report_port].freeze

      def put_report(name, report, environment:) = send_json(:put, "/report/#{name}", report.to_data_hash, environment:)
    end
  end
end
