# frozen_string_literal: true

module Puppet
  class Provider
    # The parent of providers of users and groups that the C library can look up. A child gives the commands that
    # change them: `addcmd`, `modifycmd(property, value)`, `deletecmd`, and for password ages `passcmd`.
    class NameService < Provider
      Bunraku.autoloads(self, 'puppet/provider/nameservice', ObjectAdd: 'objectadd')

      HIGHEST_ORDINARY_ID = 65_000
      private_constant :HIGHEST_ORDINARY_ID

      class << self
        def resource_type=(type)
          super
          (type.validproperties - [:ensure]).each do |property|
            define_method(property) { get(property) || :absent } unless public_method_defined?(property)
            next if public_method_defined?(:"#{property}=")

            define_method(:"#{property}=") { |value| set(property, value) }
          end
        end

        def section = resource_type.name == :group ? 'gr' : 'pw'
        def instances = entries.map { |entry| new(name: entry.name, ensure: :present) }

        # A property's options are its `flag`, the `method` of an entry that holds it, `munge` and `unmunge`.
        def options(name, given) = (@options ||= {})[name.to_sym] = @options[name.to_sym].to_h.merge(given)
        def option(name, key) = @options&.dig(name.to_sym, key) || (superclass.option(name, key) if self < NameService)
        def verify(name, error, &check) = (@checks ||= {})[name.to_sym] = [error, check]

        def validate(name, value)
          error, check = @checks&.[](name.to_sym)
          raise ArgumentError, "Invalid value #{value}: #{error}" if check && !check.call(value)
        end

        def autogen_defaults(values) = (@autogen_defaults ||= {}).update(values.transform_keys(&:to_sym))
        def autogen_default(name) = @autogen_defaults&.[](name.to_sym)

        # The next free uid or gid.
        def autogen_id(field, _type)
          @last_id = (@last_id || entries.map(&field).grep(..HIGHEST_ORDINARY_ID).max || 1000) + 1
        end

        private

        def entries = Etc.enum_for(section == 'gr' ? :group : :passwd).to_a
      end

      def initialize(resource)
        super
        @custom_environment = {}
      end

      def exists? = getinfo(true) ? true : false
      def ensure = exists? ? :present : :absent
      def get(property) = getinfo(false)&.then { |found| unmunge(property, found[property]) }
      def groups = Util::POSIX.groups_of(name).join(',')
      def munge(property, value) = converted(:munge, property, value)
      def unmunge(property, value) = converted(:unmunge, property, value)
      def has_sensitive_data?(_property = nil) = false

      def create
        return if exists?

        change('create', addcmd, has_sensitive_data?)
        ageing = passcmd if feature?(:manages_password_age)
        change('create', ageing, has_sensitive_data?) if ageing
      end

      def delete = (change('delete', deletecmd, false) if exists?)

      def set(property, value)
        self.class.validate(property, value)
        change("set #{property} of", modifycmd(property, munge(property, value)), has_sensitive_data?(property))
      end

      def autogen(field)
        own_id = resource.type == :user ? :uid : :gid
        return self.class.autogen_id(own_id, resource.type) if field.to_sym == own_id

        self.class.autogen_default(field) || (send(:"autogen_#{field}") if respond_to?(:"autogen_#{field}"))
      end

      # The account's properties, or nil if there is none.
      def getinfo(refresh)
        @objectinfo = look_up if refresh || @objectinfo.nil?
        @objectinfo && info2hash(@objectinfo)
      end

      def info2hash(entry)
        fields = self.class.resource_type.validproperties.to_h { |property| [property, posixmethod(property)] }
        fields.select { |_, field| entry.respond_to?(field) }.transform_values { |field| entry.send(field) }
      end

      def posixmethod(property) = self.class.option(property, :method) || property.to_sym

      private

      def look_up
        Etc.send(:"get#{self.class.section}nam", name)
      rescue ArgumentError
        nil
      end

      def converted(direction, property, value)
        conversion = self.class.option(property, direction)
        conversion.is_a?(Proc) ? conversion.call(value) : value
      end

      def change(verb, command, sensitive)
        execute(command, { failonfail: true, combine: true, custom_environment: @custom_environment, sensitive: })
      rescue ExecutionFailure => e
        raise Error, "Could not #{verb} #{resource.type} #{name}: #{e.message}", e.backtrace
      end
    end
  end
end
