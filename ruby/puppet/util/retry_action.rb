# frozen_string_literal: true

module Puppet
  module Util
    # Trying a block again, with ever longer pauses.
    module RetryAction
      # `rescue` lets these pass, as modules expect.
      class RetryException < Exception # rubocop:disable Lint/InheritException
        class NoBlockGiven < RetryException; end
        class NoRetriesGiven < RetryException; end
        class RetriesExceeded < RetryException; end
      end

      def self.retry_action(options = {})
        raise RetryException::NoBlockGiven unless block_given?

        retries = options[:retries] or raise RetryException::NoRetriesGiven
        (1..).each do |attempt|
          return yield
        rescue *options[:retry_exceptions] || StandardError => e
          raise RetryException::RetriesExceeded, "#{retries} exceeded", e.backtrace if attempt > retries

          Puppet.info("Trying again after #{e.class}: #{e}")
          sleep(((2**attempt) - 1) / 10.0)
        end
      end
    end
  end
end
