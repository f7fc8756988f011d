# frozen_string_literal: true

require_relative 'parameter/value_collection'

module Puppet
  # An attribute that tells a resource how to behave. `newparam` makes a subclass, and each resource that sets the
  # attribute holds an instance.
  class Parameter
    include Util
    include Util::Errors
    include Util::Logging

    autoload :Boolean, "#{__dir__}/parameter/boolean"
    autoload :PackageOptions, "#{__dir__}/parameter/package_options"
    autoload :Path, "#{__dir__}/parameter/path"

    class << self
      include Util
      include Util::Docs

      attr_reader :name, :required_features
      attr_accessor :metaparam

      def initvars = @value_collection = nil
      def value_collection = @value_collection ||= ValueCollection.new
      def newvalues(*names) = value_collection.newvalues(*names)
      def aliasvalue(name, other) = value_collection.aliasvalue(name, other)

      def doc
        needs = "Requires features #{required_features.join(' ')}." if required_features
        [Util::Docs.scrub(@doc.to_s), value_collection.doc, needs].reject { |part| part.to_s.empty? }.join("\n\n")
      end

      def validate(&) = define_method(:unsafe_validate, &)
      def munge(&) = define_method(:unsafe_munge, &)
      def unmunge(&) = define_method(:unsafe_unmunge, &)
      def sensitive(answer = nil, &block) = define_method(:is_sensitive, block || -> { answer })

      def defaultto(value = nil, &block)
        raise DevError, "`defaultto` of '#{name}' needs a value or a block" if value.nil? && !block

        define_method(:default, block || -> { value })
      end

      def nodefault
        undef_method(:default) if method_defined?(:default)
      end

      # Types remember which of their attributes have a default, and a module may add one to another's type.
      def method_added(name)
        super
        Puppet::Type.eachtype(&:forget_answers) if name == :default && defined?(Puppet::Type)
      end

      def proxymethods(*names) = names.each { |name| define_method(name) { @resource.send(name) } }
      def isnamevar = @isnamevar = @required = true
      def isnamevar? = @isnamevar
      def isrequired = @required = true
      def required? = @required

      def required_features=(features)
        @required_features = [features].flatten.map { |feature| feature.to_s.downcase.to_sym }
      end

      def format_value_for_display(value) = Bunraku::Types::Display.show(value)
    end

    attr_accessor :resource, :parent, :sensitive

    def initialize(resource: nil, value: nil, should: nil)
      raise DevError, "the attribute '#{name}' needs a resource" unless resource

      self.resource = resource
      self.value = value if value
      self.should = should if should
    end

    def name = self.class.name
    def to_s = name.to_s
    def inspect = "#<attribute #{name} of #{@resource}>"
    def required? = self.class.required?
    def isnamevar? = self.class.isnamevar?
    def metaparam? = self.class.metaparam
    def provider = @resource.provider
    def file = @resource.file
    def line = @resource.line
    def version = @resource.version
    def path = "#{@resource.path}/#{name}"
    def pathbuilder = [*@resource&.pathbuilder, name]
    def tags = @resource.tags << name.to_s
    def noop = @noop || @resource.noop || Puppet[:noop] || false
    def log(message) = send_log(@resource[:loglevel], message)
    def send_log(level, message) = @resource.bunraku_handle ? @resource.bunraku_handle.log(level, message, name) : super
    def remove = @resource = nil

    # Like Kernel's, but it hides the arguments of a sensitive attribute.
    def format(template, *values) = template % values.map { |value| @sensitive ? '[redacted]' : value.to_s }

    def value
      unmunge(@value) unless @value.nil?
    end

    def value=(given)
      validate(given)
      @value = munge(given)
    end

    def validate(value)
      unsafe_validate(value)
    rescue Error, TypeError
      raise
    rescue ArgumentError => e
      raise Error, e.message, e.backtrace
    rescue StandardError => e
      raise DevError, "Validate method failed for class #{name}: #{e.message}", e.backtrace
    end

    def munge(value)
      unsafe_munge(value)
    rescue Error
      raise
    rescue StandardError => e
      raise DevError, "Munging failed for value #{value.inspect} in class #{name}: #{e.message}", e.backtrace
    end

    def unmunge(value) = unsafe_unmunge(value)
    def unsafe_validate(value) = self.class.value_collection.validate(value)
    def unsafe_munge(value) = self.class.value_collection.munge(value)
    def unsafe_unmunge(value) = value
  end
end
