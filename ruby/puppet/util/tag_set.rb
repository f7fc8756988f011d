# frozen_string_literal: true

require 'set'

module Puppet
  module Util
    # What `tags` returns.
    class TagSet < Set
      def join(...) = to_a.join(...)
      def to_data_hash = to_a
    end
  end
end
