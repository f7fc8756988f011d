# frozen_string_literal: true

module Bunraku
  module Specs
    # During an example of rspec-puppet's, module Ruby is told that it runs on the node of the facts.
    module Pretence
      # That node has whatever files and commands its providers need.
      module Files
        def pass?(path) = Pretence.active? || super
      end

      module Platform
        def windows? = Pretence.windows?
      end

      class << self
        def active? = @active
        def windows? = @active && @windows ? true : false
        def start = @active = true

        def follow(facts)
          system = facts['os'].is_a?(Hash) ? facts['os'] : {}
          name = facts['operatingsystem'] || facts['osfamily'] || system['name'] || system['family']
          pretend_windows(name ? name.to_s.casecmp?('windows') : RSpec.configuration.platform == :windows)
        end

        def stop
          pretend_windows(false)
          @active = false
        end

        private

        def pretend_windows(wanted)
          return if wanted == (@windows || false)

          @windows = wanted
          Puppet.features.add(:posix) { !wanted }
          Puppet.features.add(:microsoft_windows) { wanted }
        end
      end

      Puppet::Confine::Exists.prepend(Files)
      Puppet::Util::Platform.singleton_class.prepend(Platform)
    end
  end
end
