# frozen_string_literal: true

module Puppet
  class Property
    # A List in which order counts. Members that the manifest names come first.
    class OrderedList < List
      def dearrayify(members) = members.join(delimiter)
      def add_should_with_current(wanted, current) = current.is_a?(Array) ? wanted + (current - wanted) : wanted
    end
  end
end
