# frozen_string_literal: true

module Puppet
  # Report processors. Each is a module with a method `process`, which runs as a method of the report.
  module Reports
    @processors = {}

    class << self
      def register_report(name, _options = {}, &)
        @processors[name.to_sym] = ::Module.new.extend(Util::Docs).tap do |processor|
          processor.define_method(:report_name) { name.to_sym }
          processor.module_eval(&)
        end
      end

      def report(name)
        load_processor(name.to_s) unless @processors.key?(name.to_sym)
        @processors[name.to_sym]
      end

      # Runs a processor on a report in its data form. False if there is no such processor.
      def process(name, data)
        Bunraku::HiddenKey.stand_in_for_files if Bunraku::Native.key_hidden?
        processor = report(name) or return false
        Transaction::Report.new(data).extend(processor).process
        true
      end

      private

      def load_processor(name)
        file = Bunraku::Modules.find("puppet/reports/#{name}.rb") and return require(file)
        file = Bunraku::Native.find_site_processor(name) and Bunraku::SiteLibraries.require_processor(file)
      end
    end
  end
end
