# frozen_string_literal: true

module Puppet
  module Util
    # Tells the profilers that modules add when a block starts and finishes.
    module Profiler
      class << self
        def current = @current ||= []
        def add_profiler(profiler) = profiler.tap { current << profiler }

        def remove_profiler(profiler)
          profiler.shutdown if profiler.respond_to?(:shutdown)
          current.delete(profiler)
        end

        def clear = current.clear

        def profile(message, metric_id = nil)
          started = current.map { |profiler| [profiler, profiler.start(message, metric_id)] }
          yield
        ensure
          started&.each { |profiler, context| profiler.finish(context, message, metric_id) }
        end
      end
    end
  end
end
