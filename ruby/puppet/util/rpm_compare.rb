# frozen_string_literal: true

module Puppet
  module Util
    # The order of RPM's versions, which the program knows.
    module RpmCompare
      def rpmvercmp(*sides) = Bunraku::Native.compare_package_versions('rpm', *sides.map { |side| side.tr(':-', '.') })
      def compare_values(left, right) = left && right ? rpmvercmp(left, right) : [*left].size <=> [*right].size

      def rpm_parse_evr(text)
        epoch, version, release = text.match(/\A(?:([^:]*):)?([^-]*)(?:-(.*))?\z/m).captures
        plain = release && Bunraku::Native.without_rpm_architecture(release)
        { epoch: Integer(epoch.to_s, exception: false)&.to_s, version:, release: plain,
          arch: (release[(plain.size + 1)..] if release) }
      end

      # What `wanted` leaves out is not compared.
      def rpm_compare_evr(wanted, actual)
        wanted, actual = [wanted, actual].map { |text| rpm_parse_evr(text) }
        orders = wanted.except(:arch).compact.map { |part, value| compare_values(value, actual[part]) }
        orders.find(&:nonzero?) || 0
      end
      alias rpm_compareEVR rpm_compare_evr
    end
  end
end
