# frozen_string_literal: true

module Puppet
  class Property
    # A set that the provider reads and writes as delimited text. Members that the manifest does not name are kept,
    # unless the parameter that `membership` names is `inclusive`.
    class List < Property
      def delimiter = ','
      def membership = :membership
      def inclusive? = @resource[membership] == :inclusive
      def dearrayify(members) = members.sort.join(delimiter)
      def add_should_with_current(wanted, current) = wanted | (current.is_a?(Array) ? current : [])
      def prepare_is_for_comparison(current) = dearrayify(current == :absent ? [] : current)
      def insync?(current) = !current || prepare_is_for_comparison(current) == should
      def is_to_s(current) = current == :absent ? super : current.join(delimiter)

      def should
        dearrayify(inclusive? ? @should : add_should_with_current(@should, retrieve)) if @should
      end

      def retrieve
        case (found = provider&.send(name))
        when nil, false, :absent then :absent
        when Array then found
        else found.split(delimiter)
        end
      end
    end
  end
end
