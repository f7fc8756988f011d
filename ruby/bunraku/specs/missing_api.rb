# frozen_string_literal: true

module Bunraku
  module Specs
    # An example needs a part of Puppet's or Facter's Ruby that we lack. A plain `rescue` lets it pass.
    class MissingAPI < Exception # rubocop:disable Lint/InheritException
      EXPLANATION = " is a part of Puppet's Ruby API that bunraku lacks"
      # What Puppet's types, attributes and providers inherit, and ours do not. Any other name is the module's mistake.
      INHERITED = %i[
        AixObject Ldap allclear clear_misses dochook doctable featuredocs format_backtrace genclass genmodule
        get_deprecation_offender log_deprecations_to_file pad rmclass
      ].freeze
      UNKNOWN_FILE = %r{\Acannot load such file -- ((?:puppet|facter|hiera|semantic_puppet)(?:/\S+)?|puppet_pal) \(no}
      # Files that only a module could have.
      PLUGIN = %r{\A(?:puppet/(?:type|provider|feature|functions|parser/functions)/|facter/[^/]+\z)}
      # Classes that have no more methods in Puppet.
      COMPLETE = %w[TemplateWrapper Instantiator ::Sensitive ::ResolvedFact].freeze
      # Mocha's methods, and the functions of other modules.
      NOT_PUPPETS = /\A(?:(?:stubs|expects|unstub|any_instance)\z|function_)/
      MODULE_NAME = Module.instance_method(:name)
      private_constant :INHERITED, :UNKNOWN_FILE, :PLUGIN, :COMPLETE, :NOT_PUPPETS, :MODULE_NAME

      class << self
        # What was missing, if that is the reason for `error` or for one of its causes.
        def behind(error)
          return unless error

          parts = error.respond_to?(:all_exceptions) ? error.all_exceptions : []
          named_by(error) || [*parts, error.cause].filter_map { |inner| behind(inner) }.first
        end

        def named_by(error)
          # One from a worker has only the name of the class.
          return error.message[/\A.*(?=#{EXPLANATION})/o] if error.class.name == name # rubocop:disable Style/ClassEqualityComparison

          case error
          when LoadError then error.message[UNKNOWN_FILE, 1]&.then { |file| file unless PLUGIN.match?(file) }
          when NameError then member_named_by(error)
          end
        end

        # The full name of a constant or method that `owner` does not have, or nil if Puppet would lack it too.
        def member(owner, name, of_instances:)
          return owner.missing_api if owner.is_a?(Puppet::Confiner) && owner.missing_api
          return if NOT_PUPPETS.match?(name) || !might_have?(owner, name.to_sym)

          separator = name.match?(/\A[A-Z]/) ? '::' : (of_instances && '#') || '.'
          "#{MODULE_NAME.bind_call(owner) || owner}#{separator}#{name}"
        end

        def member_of(object, name)
          case object
          when Types::NativeResourceProxy::LiveValue then "#{object.class}##{name}" unless NOT_PUPPETS.match?(name)
          when Module then member(object, name, of_instances: false)
          when Kernel then member(object.class, name, of_instances: true)
          end
        end

        private

        def member_named_by(error)
          member_of(error.receiver, error.name) if error.name && !error.name.start_with?('@')
        rescue ArgumentError # A NameError that a module makes for itself has no receiver.
          nil
        end

        def might_have?(owner, name)
          names = owner.ancestors.filter_map { |ancestor| MODULE_NAME.bind_call(ancestor) }
          if names.intersect?(%w[Bunraku::Types::NativeProvider Bunraku::Types::NativeResourceProxy])
            !name.match?(/\A[A-Z]/)
          elsif names.intersect?(%w[Puppet::Type Puppet::Provider Puppet::Parameter])
            INHERITED.include?(name)
          else
            ours?(MODULE_NAME.bind_call(owner).to_s)
          end
        end

        # Modules put classes of their own below Puppet and Facter.
        def ours?(name)
          return false if !Failures::OUR_NAMES.match?(name) || name.end_with?(*COMPLETE)

          # Ruby 3.1 forgets where an autoloaded constant is from.
          file, = Object.const_source_location(name)
          !file || file.start_with?("#{ROOT}/")
        end
      end

      def initialize(name) = super("#{name}#{EXPLANATION}")
    end
  end
end
