# frozen_string_literal: true

%w[registry attributes providers features relations values state].each do |part|
  require_relative "../bunraku/types/#{part}"
end

module Puppet
  # The parent of every resource type; an instance is one resource being applied. While it belongs to a run,
  # `bunraku_handle` ties it to its twin in the engine.
  class Type
    include Comparable
    include Util
    include Util::Errors
    include Util::Logging
    include Util::Tagging
    include Bunraku::Types::Values
    include Bunraku::Types::State
    include Bunraku::Types::Relations

    extend Util
    extend Util::Logging
    extend Util::Warnings
    extend Util::Docs
    extend Bunraku::Types::Registry
    extend Bunraku::Types::Attributes
    extend Bunraku::Types::Providers
    extend Bunraku::Types::Features
    extend Bunraku::Types::Relations::Declarations

    class << self
      attr_reader :name
      attr_accessor :self_refresh

      def doc = @doc ||= +''
      def to_s = @name ? "Puppet::Type::#{@name.capitalize}" : super
      def isomorphic? = defined?(@isomorphic) ? @isomorphic : true

      def initvars
        super
        @doc = +''
      end

      def apply_to = @apply_to || :host
      def apply_to_host = @apply_to = :host
      def apply_to_device = @apply_to = :device
      def apply_to_all = @apply_to = :both
      def can_apply_to(target) = [:both, target == :device ? :device : :host].include?(apply_to)

      # A check of the whole resource, run once its attributes are set.
      def validate(&)
        define_method(:unsafe_validate, &)
        define_method(:validate) { unsafe_validate }
      end

      def hash2resource(given)
        given = given.transform_keys(&:to_sym)
        title = given.delete(:title) || given[:name] || (given[key_attributes.first] if key_attributes.size == 1)
        raise Error, 'Title or name must be provided' unless title

        declaration = Resource.new(self, title)
        declaration.catalog = given.delete(:catalog)
        declaration.sensitive_parameters = given.delete(:sensitive_parameters) || []
        given.each { |attribute, value| declaration[attribute] = value }
        declaration
      end
    end

    initvars

    attr_accessor :file, :line, :catalog, :exported, :virtual, :bunraku_handle
    attr_reader :provider, :late_attributes
    attr_writer :title, :noop

    # `declaration` is a Puppet::Resource, or a hash of attributes.
    def initialize(declaration)
      declaration = self.class.hash2resource(declaration) unless declaration.is_a?(Resource)
      self.class.load_providers
      take_identity(declaration)
      @parameters = {}
      if @bunraku_handle && declaration.late_parameters.any?
        (@late_attributes = Bunraku::Types::LateAttributes.new(self, declaration)).start
      else
        take_declared_attributes(declaration)
      end
    end

    def validate_resource
      validate if respond_to?(:validate)
    rescue Error, ArgumentError => e
      raise ResourceError, "Validation of #{ref} failed: #{e.message}", e.backtrace
    end

    def original_parameters = @original_parameters&.to_hash
    def type = self.class.name
    def name = self[:name]
    def title = @title ||= self[:name]
    def ref = @ref ||= "#{self.class.name.capitalize}[#{title}]"
    def to_s = ref
    def inspect = "#<#{ref}>"
    def <=>(other) = (ref <=> other.ref if other.is_a?(Type))
    def path = @bunraku_handle ? @bunraku_handle.path : "/#{ref}"
    def pathbuilder = [*parent&.pathbuilder, ref]
    def parent = @bunraku_handle&.container
    def version = catalog ? catalog.version : 0
    def send_log(level, message) = @bunraku_handle ? @bunraku_handle.log(level, message) : super
    def log(message) = send_log(self[:loglevel], message)

    def event(options = {}) = Transaction::Event.new(resource: self, file:, line:, tags:, **options)

    def noop? = defined?(@noop) ? @noop : Puppet[:noop]
    def noop = noop?
    def virtual? = @virtual ? true : false
    def exported? = @exported ? true : false
    def isomorphic? = self.class.isomorphic?
    def self_refresh? = self.class.self_refresh
    def appliable_to_host? = self.class.can_apply_to(:host)
    def appliable_to_device? = self.class.can_apply_to(:device)
    def purging = @purging = true
    def purging? = @purging || false

    # Hooks for types to override.
    def depthfirst? = false
    def ancestors = []
    def pre_run_check = nil

    def finish
      # Most of a type's attributes are not set, and few have the hook.
      return unless @late_attributes || @parameters.any? { |_, attribute| attribute.respond_to?(:post_compile) }

      self.class.attribute_order.each do |name|
        next if @late_attributes&.late?(name) && !self.class.attrclass(name).method_defined?(:post_compile)

        attribute = @parameters[name] or next
        attribute.post_compile if attribute.respond_to?(:post_compile)
      end
    end

    def remove
      @parameters.each_value(&:remove).clear
      @provider&.clear
      @provider = nil
    end

    # Takes a provider's name, or an instance such as `prefetch` has found.
    def provider=(given)
      if given.is_a?(Provider)
        @provider = given
        given.resource = self
      else
        chosen = self.class.provider(given) or raise ArgumentError, "Invalid #{type} provider '#{given}'"
        @provider = chosen.new(self)
      end
    end

    def suitable?
      return true unless self.class.paramclass(:provider)
      return provider.class.suitable? if provider

      default = self.class.defaultprovider or return false
      self.provider = default.name
      true
    end

    def why_unsuitable = provider ? provider.class.why_unsuitable : self.class.why_no_provider

    private

    def take_identity(declaration)
      self.title = declaration.title
      @file = declaration.file
      @line = declaration.line
      @catalog = declaration.catalog || @catalog
      @exported = declaration.exported
      @virtual = declaration.virtual
      merge_tags_from(declaration)
    end

    def take_declared_attributes(declaration)
      @original_parameters = declaration.to_hash
      set_name(@original_parameters)
      set_default(:provider)
      set_parameters(@original_parameters)
      validate_resource
      set_sensitive_parameters(declaration.sensitive_parameters)
    end
  end
end

require_relative '../bunraku/types/metaparameters'
