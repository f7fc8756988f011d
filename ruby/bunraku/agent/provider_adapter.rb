# frozen_string_literal: true

module Bunraku
  module Agent
    # What the engine asks of a provider written in Ruby, whether its type is native or not.
    class ProviderAdapter
      # For the provider that a file of some module defines. Nil if it turns out not to.
      def self.find(type, name) = Puppet::Type.type(type).provider(name)&.then { |provider| new(provider) }
      def self.of(adapter) = new(adapter.provider_class)

      def initialize(provider)
        @provider = provider
      end

      def perform(request, *arguments) = Secrets.guard { WholeFiles.guard { send(request, *arguments) } }

      private

      def suitable
        return true if @provider.suitable?

        Puppet.debug { "#{@provider} is not suitable: #{why_unsuitable}" }
        false
      end

      def why_unsuitable = @provider.why_unsuitable
      def default_rank = @provider.default_match.to_a.size
      def feature(name) = @provider.feature?(name)
      def prefetches = @provider.respond_to?(:prefetch)
      def responds_to(id, method) = instance_for(id).respond_to?(method)

      def call(id, method, arguments)
        result = instance_for(id).send(method, *arguments)
        # An exec provider answers with the output and an object that knows the exit status.
        method == 'run' ? [result.first.to_s, result.last.exitstatus] : Types.plain(result)
      rescue Timeout::Error
        raise method == 'run' ? Puppet::Error.new('Command exceeded timeout') : $ERROR_INFO
      end

      def prefetch(ids)
        @provider.prefetch(ids.map { |id| Agent.resource(id) }.to_h { |resource| [resource.name, resource] })
        nil
      end

      def write_held = HeldWrites.finish

      def finish
        @provider.post_resource_eval if @provider.respond_to?(:post_resource_eval)
        nil
      end

      def instance_for(id)
        resource = Agent.resource(id)
        resource.provider = @provider.name unless resource.provider.is_a?(@provider)
        resource.provider
      end
    end
  end
end
