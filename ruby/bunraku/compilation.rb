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
      def resource(id) = id && (current.resources_by_id[id] ||= Puppet::Parser::Resource.new(id))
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

    # What a function's `cache_param` offers: a hash of its own.
    def retrieve(owner) = @caches[owner] ||= {}

    def inspect = '#<Puppet::Parser::Compiler>'
  end
end
