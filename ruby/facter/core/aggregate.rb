# frozen_string_literal: true

require_relative 'resolvable'

module Facter
  module Core
    # A resolution made of named chunks, which may need one another. By default their results are merged deeply.
    class Aggregate < Resolvable
      def initialize(...)
        super
        @chunks = {}
      end

      def resolution_type = :aggregate
      def evaluate(&) = instance_eval(&)

      def chunk(name, options = {}, &code)
        raise ArgumentError, "the chunk '#{name}' needs a block" unless code

        @chunks[name] = [Array(options[:require]), code]
        self
      end

      def aggregate(&combine) = tap { @combine = combine }

      private

      def resolve_value
        results = {}
        @chunks.each_key { |name| run_chunk(name, results, []) }
        @combine ? @combine.call(results) : results.values.reduce { |all, more| merged(all, more) }
      end

      def run_chunk(name, results, waiting)
        raise ArgumentError, "chunks need one another: #{[*waiting, name].join(' => ')}" if waiting.include?(name)

        results.fetch(name) do
          needs, code = @chunks.fetch(name) { raise ArgumentError, "there is no chunk '#{name}'" }
          results[name] = code.call(*needs.map { |other| run_chunk(other, results, [*waiting, name]) })
        end
      end

      def merged(left, right)
        return left.nil? ? right : left if left.nil? || right.nil?
        return left + right if [left, right].all?(Array)
        return left.merge(right) { |_, one, other| merged(one, other) } if [left, right].all?(Hash)

        raise ArgumentError,
              "a #{left.class} and a #{right.class} cannot be merged; combine the chunks with `aggregate`"
      end
    end
  end
end
