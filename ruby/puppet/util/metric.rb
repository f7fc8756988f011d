# frozen_string_literal: true

require_relative '../../bunraku/report_part'

module Puppet
  module Util
    # A group of counts or timings. `values` holds a name, a label and a number for each.
    class Metric
      include Bunraku::ReportPart

      fields :name, :label, :values

      def self.labelize(name) = name.to_s.capitalize.tr('_', ' ')

      def initialize(name, label = nil)
        @name = name.to_s
        @label = label || Metric.labelize(name)
        @values = []
      end

      # A symbol finds nothing, as in Puppet: Foreman's processor adds the answers for both forms of a name.
      def [](name) = values.assoc(name)&.last || 0
      def newvalue(name, value, label = nil) = values << [name.to_s, label || Metric.labelize(name), value]
    end
  end
end
