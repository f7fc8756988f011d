# frozen_string_literal: true

module Bunraku
  module Agent
    # A ParsedFile provider's records by target, so that writing one of many targets does not search them all.
    class RecordIndex
      def initialize(records)
        @records = records.dup
        @by_target = records.group_by { |record| record[:target] }
        @targets = {}.compare_by_identity
        records.each { |record| @targets[record] = record[:target] }
      end

      # Providers are free to change their list. Arrays of the very same records compare quickly.
      def of?(records) = @records == records
      def [](target) = @by_target.fetch(target, []).select { |record| record[:target] == target }
      def placed?(record) = @targets[record] == record[:target]

      def <<(record)
        @records << record
        @targets[record] = record[:target]
        (@by_target[record[:target]] ||= []) << record
      end
    end
  end
end
