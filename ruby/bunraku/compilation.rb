# frozen_string_literal: true

module Bunraku
  # `scope.compiler`, and all that Ruby keeps for the length of one compile.
  class Compilation
    class << self
      def current
        number = Native.compile_number
        @current = new(number) unless @current&.number == number && number
        @current
      end

      # The one object for the scope with this id.
      def scope(id) = id && (current.scopes[id] ||= Puppet::Parser::Scope.new(id))
      def resource(id) = id && (current.resources_by_id[id] ||= Puppet::Parser::Resource.wrap(id))
    end

    attr_reader :number, :scopes, :resources_by_id

    def initialize(number)
      @number = number
      @scopes = {}
      @resources_by_id = {}
      @caches = {}.compare_by_identity
    end

    def topscope = @topscope ||= Compilation.scope(Native.top_scope)
    def catalog = @catalog ||= CompilingCatalog.new
    def node = @node ||= Puppet::Node::Compiled.new(Native.node_name, topscope)
    def environment = Puppet::Node::Environment.current
    def loaders = Puppet::Pops::Loaders
    def resources = catalog.resources
    def findresource(...) = catalog.resource(...)
    def classlist = catalog.classes
    def add_resource(scope, resource) = resource.attach(scope)

    # `classes` is a list of names, or has the parameters for each.
    def evaluate_classes(classes, scope, lazily = true)
      raise ArgumentError, 'evaluate_classes cannot put a class off: give false as its third argument' if lazily

      scope.call_function(*(classes.is_a?(Hash) ? ['create_resources', ['class', classes]] : ['include', classes]))
      (classes.is_a?(Hash) ? classes.keys : classes).map { |name| findresource('Class', name) }
    end

    # What a function's `cache_param` offers: a hash of its own.
    def retrieve(owner) = @caches[owner] ||= {}

    def inspect = '#<Puppet::Parser::Compiler>'
  end
end
