# frozen_string_literal: true

module Puppet
  module Util
    # The order of version numbers.
    module Package
      module_function

      def versioncmp(left, right, ignore_trailing_zeroes = false)
        Bunraku::Native.compare_versions(left, right, ignore_trailing_zeroes)
      end
    end
  end
end
