# frozen_string_literal: true

module Puppet
  # Report processors. Each is a module with a method `process`, which runs as a method of the report.
  module Reports
    @processors = {}

    class << self
      def register_report(name, _options = {}, &)
        @processors[name.to_sym] = ::Module.new.extend(Util::Docs).tap { |processor| processor.module_eval(&) }
      end

      def report(name)
        file = Bunraku::Modules.find("puppet/reports/#{name}.rb") unless @processors.key?(name.to_sym)
        require file if file
        @processors[name.to_sym]
      end

      # Runs a processor on a report in its data form. False if there is no such processor.
      def process(name, data)
        processor = report(name) or return false
        Transaction::Report.new(data).extend(processor).process
        true
      end
    end
  end
end
