# frozen_string_literal: true

module Puppet
  module Util
    # Which section of puppet.conf applies.
    RunMode = Struct.new(:name) do
      def user? = name == :user
      def agent? = name == :agent
      def server? = name == :server
      alias_method :master?, :server?

      { conf_dir: :confdir, code_dir: :codedir, var_dir: :vardir, public_dir: :publicdir, run_dir: :rundir,
        log_dir: :logdir, ssl_dir: :ssldir }.each { |method, setting| define_method(method) { Puppet[setting] } }
    end
  end
end
