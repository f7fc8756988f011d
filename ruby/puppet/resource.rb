# frozen_string_literal: true

module Puppet
  # A resource as data; without parameters, a reference to one.
  class Resource
    include Bunraku::Crossing
    include Enumerable
    include Util::Tagging

    Bunraku.autoloads(self, 'puppet/resource', Type: 'type', Catalog: 'catalog', Status: 'status')

    REFERENCE = /\A([^\[\]]+)\[(.+)\]\z/m
    # Each resource of a run names its type and its attributes several times.
    TYPE_NAMES = Hash.new { |names, name| names[name] = capitalize(name) }
    ATTRIBUTE_NAMES = Hash.new { |names, name| names[name] = name.to_s.downcase.to_sym }
    private_constant :REFERENCE, :TYPE_NAMES, :ATTRIBUTE_NAMES

    class << self
      def indirection = Bunraku::Agent::Finder

      def from_data_hash(data)
        fields = data.slice('tags', 'file', 'line', 'exported', 'kind', 'parameters')
        sensitive_parameters = data['sensitive_parameters'].to_a.map(&:to_sym)
        new(data.fetch('type'), data.fetch('title'), fields.merge(sensitive_parameters:))
      end

      # Both as they are in a catalog. With no title, `type` is a whole reference.
      def type_and_title(type, title)
        return [TYPE_NAMES[type.name].dup, title] if title && type.is_a?(Class) && type.name != :component

        type, title = split_reference(type, title)
        type = type.name if type.is_a?(Class) || type.is_a?(Type)
        type = type.to_s.empty? || type.to_s.casecmp?('component') ? 'Class' : capitalize(type)
        [type, type == 'Class' ? class_title(title) : title]
      end

      private

      def split_reference(type, title)
        generic = [nil, :component, :whit].include?(type)
        return REFERENCE.match(title).captures if generic && REFERENCE.match?(title.to_s)
        return [type, title] if title
        return [type.type, type.title] if type.respond_to?(:title)

        REFERENCE.match(type.to_s)&.captures or raise ArgumentError, "#{type.inspect} is not a reference to a resource"
      end

      def class_title(title) = ['', :main].include?(title) ? :main : capitalize(title)
      def capitalize(name) = name.to_s.delete_prefix('::').split('::').map(&:capitalize).join('::')
    end

    attr_reader :type, :title, :parameters
    attr_accessor :file, :line, :catalog, :exported, :virtual, :strict, :kind, :sensitive_parameters
    attr_writer :resource_type

    def initialize(type, title = nil, attributes = {})
      @type, @title = Resource.type_and_title(type, title)
      @resource_type = type if type.is_a?(Class)
      @parameters = {}
      @sensitive_parameters = []
      attributes = type.attributes_to_copy if type.is_a?(Resource)
      attributes.each { |field, value| public_send(:"#{field}=", value) }
    end

    def parameters=(values)
      values.each { |name, value| self[name] = value }
    end

    # Makes the named parameters late: the block is asked for each one's value, or nil, when it is first read.
    def await(names)
      return self if names.empty?

      known = @parameters
      @parameters = @late = Bunraku::Types::LateHash.new(known)
      names.each { |name| @late.postpone(name) { known.update({ name => yield(name) }.compact) } }
      self
    end

    def late_parameters = @late ? @late.late_keys : []
    def known_parameters = implied_by_title.merge(@late ? @late.known_entries : parameters)

    def [](name) = parameters[parameter_name(name)]

    def []=(name, value)
      parameters[parameter_name(name)] = value
    end

    %i[has_key? key? keys length delete empty?].each do |method|
      define_method(method) { |*arguments| parameters.public_send(method, *arguments) }
    end

    def each(&) = parameters.each(&)
    def include?(name) = parameters.key?(parameter_name(name))
    def to_hash = implied_by_title.merge(parameters)
    def ==(other) = other.is_a?(Resource) && ref == other.ref && parameters == other.parameters

    def ref = "#{type}[#{title}]"
    alias to_s ref
    alias to_ref ref
    def inspect = "#{ref}#{to_hash.merge(sensitive_parameters.to_h { |name| [name, '[redacted]'] }).inspect}"
    def name = "#{type}/#{title}"
    def native_form = ['reference', type, title.to_s]

    def class? = type == 'Class'
    def stage? = type == 'Stage'
    def virtual? = virtual ? true : false
    def exported? = exported ? true : false
    def environment = Node::Environment.current
    def resolve = catalog&.resource(ref)
    def copy_as_resource = Resource.new(self)

    # Nil for a class or a defined type.
    def resource_type = @resource_type ||= (Puppet::Type.type(type) unless class? || type.include?('::'))
    def builtin_type? = resource_type.is_a?(Class)
    alias builtin? builtin_type?
    def key_attributes = builtin_type? ? resource_type.key_attributes : [:name]
    def valid_parameter?(name) = resource_type.valid_parameter?(name)
    def to_ral = (resource_type || raise(Error, "there is no resource type '#{type}'")).new(self)

    def validate_parameter(name)
      raise ParseError.new("#{ref} has no parameter named '#{name}'", file, line) unless valid_parameter?(name)
    end

    def to_data_hash
      own = to_hash.reject { |name, value| name == namevar && value == title }
      Bunraku::Types.plain({ type:, title:, tags: tag_names, file:, line:, exported: exported?, kind:,
                             parameters: (own unless own.empty?),
                             sensitive_parameters: (sensitive_parameters if sensitive_parameters.any?) }.compact)
    end

    def to_hiera_hash = { title.to_s => ensure_first(to_data_hash['parameters'].to_h) }

    def to_manifest
      width = keys.map(&:size).max
      lines = ensure_first(parameters.transform_keys(&:to_s)).map do |name, value|
        "  #{name.ljust(width)} => #{Parameter.format_value_for_display(value)},\n"
      end
      "#{type.downcase} { #{Parameter.format_value_for_display(title.to_s)}:\n#{lines.join}}"
    end

    # Keeps only the properties that have a value, and the parameters that are asked for.
    def prune_parameters(options = {})
      kept = resource_type.validproperties + resource_type.parameters_to_include + options[:parameters_to_include].to_a
      parameters.select! do |name, value|
        kept.include?(name) && !value.to_s.empty? && value != [] && (name == :ensure || value.to_s != 'absent')
      end
      self
    end

    def uniqueness_key
      values = to_hash
      own_name = values[namevar] || values[:name] || name
      key_attributes.sort.map { |key| values[key] || (own_name if key == :name || key == namevar) }
    end

    # A resource has the tags of its type and title from the start.
    def tag_names
      return super if @tagged_itself

      @tagged_itself = true
      [type, title].each { |text| tag_if_valid(text) }
      super
    end

    protected

    def attributes_to_copy
      { file:, line:, kind:, exported:, virtual:, tags: tag_names, parameters: to_hash,
        sensitive_parameters: sensitive_parameters.dup }
    end

    private

    def ensure_first(values) = values.slice('ensure').merge(values.sort.to_h)
    def namevar = key_attributes.size == 1 ? key_attributes.first : :name

    def parameter_name(name)
      name = ATTRIBUTE_NAMES[name]
      name == :name ? namevar : name
    end

    def implied_by_title = builtin_type? ? Bunraku::Types.parse_title(resource_type, title) : { name: title.to_s }
  end
end
