# frozen_string_literal: true

module Puppet
  # How a provider stops the run. The resource being applied is the last; the rest are skipped, and the run is reported
  # as usual. Subcommands that modules derive from this class load, but are never run.
  class Application
    class << self
      def stop! = self.run_status = :stop_requested
      def restart! = self.run_status = :restart_requested
      def clear! = self.run_status = nil
      def stop_requested? = run_status == :stop_requested
      def restart_requested? = run_status == :restart_requested
      def interrupted? = !clear?
      def clear? = run_status.nil?
      def controlled_run = (yield if clear?)

      # A signal counts as a request to stop.
      def run_status = Bunraku::Native.stopping? ? :stop_requested : @restart

      # A restart needs nothing more: each of an agent's runs is a new process, which reads the settings afresh.
      def run_status=(status)
        Bunraku::Native.cancel_run(status == :stop_requested)
        @restart = (status if status == :restart_requested)
      end
    end
  end
end
