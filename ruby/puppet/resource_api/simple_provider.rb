# frozen_string_literal: true

module Puppet
  module ResourceApi
    # Turns `set` into calls of `create`, `update` and `delete`, which a subclass defines.
    class SimpleProvider
      def self.create_absent(key, title) = (title.is_a?(Hash) ? title : { key => title }).merge(ensure: 'absent')

      def set(context, changes)
        unless context.type.ensurable?
          raise DevError,
                "a SimpleProvider needs `ensure`, which #{context.type.name} lacks"
        end

        changes.each do |name, change|
          current = change.fetch(:is) { simple_look_up(context, name) }
          simple_converge(context, name, simple_state_of(current), change[:should])
        end
      end

      def create(_context, _name, _should) = raise(DevError, "#{self.class} does not define `create`")
      def update(_context, _name, _should) = raise(DevError, "#{self.class} does not define `update`")
      def delete(_context, _name) = raise(DevError, "#{self.class} does not define `delete`")

      # These have a prefix so that a subclass does not override them by accident.
      private

      def simple_state_of(resource) = resource ? resource[:ensure].to_s : 'absent'

      def simple_converge(context, name, current, should)
        case [current, simple_state_of(should)]
        in ['absent', 'present'] then context.creating(name) { create(context, name, should) }
        in ['present', 'absent'] then context.deleting(name) { delete(context, name) }
        in ['present', _] then context.updating(name) { update(context, name, should) }
        else nil
        end
      end

      def simple_look_up(context, name)
        found = context.type.feature?('simple_get_filter') ? get(context, [name]) : get(context)
        found&.find { |resource| resource[:name] == name }
      end
    end
  end
end
