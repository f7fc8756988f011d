# frozen_string_literal: true

module Bunraku
  module Types
    # Takes the place of a hash of attributes while some entries depend on Deferred values that nothing has read.
    # Each such entry has a step that fills it in. Asking for one key runs that key's step; anything else runs them all.
    # It is no Hash, so that Ruby's own methods cannot look inside without calling `to_hash`.
    class LateHash < BasicObject
      class << self
        attr_reader :probing

        # Runs the block, unless it turns out to read a late entry. Whether it ran to its end.
        def probe
          outer = @probing
          @probing = true
          catch(:late_entry) do
            yield
            true
          end
        ensure
          @probing = outer
        end
      end

      # The block, if any, is called with a key and a step, and must run that step.
      def initialize(known, &runner)
        @known = known
        @runner = runner
        @steps = {}
        @order = []
      end

      def known_entries = @known
      def late_keys = @steps.keys

      def postpone(key, &step)
        @order |= [*@known.keys, key]
        @steps[key] = step
      end

      # Runs the step now if it needs no late entry of any resource.
      def run_or_postpone(key, &)
        return if LateHash.probe(&)

        @known.delete(key)
        postpone(key, &)
      end

      # The entries are then in the order that they would have had without a Deferred.
      def to_hash
        fill(@steps.keys.first) until @steps.empty?
        @known.replace(@known.slice(*@order).merge(@known)) unless @order.empty?
        @order = []
        @known
      end

      %i[[] []= fetch dig delete key? has_key? include? member?].each do |method|
        define_method(method) do |key, *rest, &block|
          fill(key)
          @known.public_send(method, key, *rest, &block)
        end
      end

      def ==(other) = to_hash == other
      def method_missing(...) = to_hash.public_send(...) # rubocop:disable Style/MissingRespondToMissing -- forwarded too

      private

      def fill(key)
        step = @steps[key] or return
        ::Kernel.throw(:late_entry) if LateHash.probing
        begin
          @steps.delete(key)
          @runner ? @runner.call(key, step) : step.call
        rescue ::Exception # rubocop:disable Lint/RescueException -- a half-set entry must never be read
          @known.delete(key)
          @steps[key] = step
          ::Kernel.raise
        end
      end
    end
  end
end
