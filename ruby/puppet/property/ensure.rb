# frozen_string_literal: true

module Puppet
  class Property
    # Whether the resource exists. The provider answers, or failing that the resource itself.
    class Ensure < Property
      @name = :ensure

      def self.defaultvalues
        { present: :create, absent: :destroy }.each do |state, action|
          newvalue(state) do
            performer_of(action).public_send(action)
            nil
          end
        end
        defaultto { :present if @resource.managed? }
        @doc ||= 'Whether the resource should exist.' # rubocop:disable Naming/MemoizedInstanceVariableName
      end

      defaultto { :present if @resource.managed? }

      def retrieve
        performer = performer_of(:exists?)
        unless performer.respond_to?(:exists?)
          raise DevError,
                "neither #{@resource.type} nor its provider defines `exists?`"
        end

        performer.exists? ? :present : :absent
      end

      def change_to_s(current, wanted)
        return 'created' if current.nil? || current == :absent
        return 'removed' if wanted == :absent

        "#{name} changed #{is_to_s(current)} to #{should_to_s(wanted)}"
      end

      private

      def performer_of(action) = @resource.provider.respond_to?(action) ? @resource.provider : @resource
    end
  end
end
