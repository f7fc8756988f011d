# frozen_string_literal: true

require_relative 'confiner'

module Puppet
  # One way to read and change the resources of a type. An instance serves one resource, and keeps what it has found
  # in @property_hash.
  class Provider
    include Comparable
    include Util
    include Util::Errors
    include Util::Warnings
    include Util::Logging
    extend Util
    extend Util::Warnings
    extend Util::Logging
    extend Util::Docs
    extend Confiner

    Bunraku.autoloads(
      self, 'puppet/provider',
      Command: 'command', Confine: 'confine', Exec: 'exec', NameService: 'nameservice', NetworkDevice: 'network_device',
      Package: 'package', ParsedFile: 'parsedfile'
    )

    class << self
      attr_accessor :name, :resource_type
      attr_writer :source

      def initvars
        @commands = {}
        @defaults = []
        @notdefaults = []
      end

      def source = @source || name
      def execute(...) = Util::Execution.execute(...)
      def execpipe(...) = Util::Execution.execpipe(...)
      def instances = raise(DevError, "the provider #{name} cannot list what exists: it has no `instances`")

      def commands(programs) = programs.each { |name, program| has_command(name, program) }
      def optional_commands(programs) = programs.each { |name, program| has_command(name, program) { is_optional } }

      # Defines a method `name`, on the class and its instances, that runs the program. One that exists is kept.
      def has_command(name, program, &settings)
        command = Command.new(name, program)
        command.instance_eval(&settings) if settings
        confine(exists: program, for_binary: true) unless command.optional?
        (@commands ||= {})[name.to_sym] = program
        unless singleton_class.method_defined?(name)
          define_singleton_method(name) do |*arguments|
            command.execute(*arguments)
          end
        end
        define_method(name) { |*arguments| self.class.send(name, *arguments) } unless method_defined?(name)
      end

      # The full path of a declared program, or nil if it is not installed.
      def command(name)
        which(declared_program(name) || raise(DevError, "the provider #{self.name} has no command '#{name}'"))
      end

      # As the provider or its nearest ancestor wrote it, or nil.
      def declared_program(name) = @commands&.[](name.to_sym) || (superclass.declared_program(name) if self < Provider)

      def defaultfor(facts) = (@defaults ||= []) << facts
      def notdefaultfor(facts) = (@notdefaults ||= []) << facts
      def default? = !default_match.nil?
      def default_match = (some_default_match(@defaults) unless some_default_match(@notdefaults))

      def some_default_match(claims)
        claims&.find do |claim|
          claim.all? { |key, wanted| key == :feature ? feature_match(wanted) : fact_match(key, wanted) }
        end
      end

      # Among providers that are equally suitable, the one that names more facts wins, and then the more derived.
      def specificity = (100 * default_match.to_a.size) + ancestors.grep(Class).size

      def feature_match(name) = Puppet.features.send(:"#{name}?")

      def fact_match(fact, wanted)
        actual = Facter.value(fact).to_s.downcase
        !actual.empty? && [wanted].flatten.any? do |one|
          one.is_a?(Regexp) ? one.match?(actual) : one.to_s.downcase == actual
        end
      end

      # One with a defect claims all, so that its resources are valid and fail alone.
      def declared_feature?(name) = @declared_features&.include?(name) || !defect.nil?

      def supports_parameter?(attribute)
        declared = attribute.is_a?(Class) ? attribute : resource_type.attrclass(attribute)
        raise DevError, "#{resource_type.name} has no attribute '#{attribute}'" unless declared

        declared.required_features.nil? || satisfies?(*declared.required_features)
      end

      def mk_resource_methods
        (resource_type.validproperties + resource_type.parameters - [:name]).each do |attribute|
          define_method(attribute) { @property_hash[attribute].then { |value| value.nil? ? :absent : value } }
          define_method(:"#{attribute}=") { |value| @property_hash[attribute] = value }
        end
      end
    end

    attr_accessor :resource

    # Takes the resource to serve, or a hash of what was found on the machine.
    def initialize(resource = nil)
      @property_hash = resource.is_a?(Hash) ? resource : {}
      @resource = resource if resource && !resource.is_a?(Hash)
    end

    def name
      @property_hash[:name] || resource&.name or raise DevError, "a #{self.class.name} provider has no name or resource"
    end

    def get(attribute) = @property_hash[attribute.to_sym] || :absent
    def set(attributes) = attributes.each { |attribute, value| @property_hash[attribute.to_sym] = value }
    def command(name) = self.class.command(name)
    def execute(...) = Util::Execution.execute(...)
    def execpipe(...) = Util::Execution.execpipe(...)
    def send_log(level, message) = Util::Log.create(level:, message:, source: to_s)
    def clear = @resource = nil
    def to_s = "#{@resource}(provider=#{self.class.name})"
    def inspect = to_s
    def <=>(other) = (self.class.name <=> other.class.name if other.is_a?(Provider))
  end
end
