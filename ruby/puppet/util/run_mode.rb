# frozen_string_literal: true

module Puppet
  module Util
    # Which section of puppet.conf applies.
    RunMode = Struct.new(:name) do
      def user? = name == :user
      def agent? = name == :agent
      def server? = name == :server
      alias_method :master?, :server?
    end
  end
end
