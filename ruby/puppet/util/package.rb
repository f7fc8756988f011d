# frozen_string_literal: true

module Puppet
  module Util
    # The order of version numbers.
    module Package
      # The versions of each family of packages.
      module Version
        Bunraku.autoloads(self, 'puppet/util/package/version',
                          Debian: 'debian', Gem: 'gem', Pip: 'pip', Range: 'range', Rpm: 'rpm')
      end

      module_function

      def versioncmp(left, right, ignore_trailing_zeroes = false)
        Bunraku::Native.compare_versions(left, right, ignore_trailing_zeroes)
      end
    end
  end
end
