# frozen_string_literal: true

module Puppet
  class Node
    # The one environment that this process serves.
    class Environment
      Configuration = Struct.new(:path_to_env)

      class << self
        def current = @current ||= new(*Bunraku::Native.environment)

        # The class also stands for `Puppet.lookup(:environments)`.
        def get(name) = (current if name.to_s == current.to_s)
        def get!(name) = get(name) || raise(Error, "only the environment '#{current}' is visible from here")
        def list = [current]
      end

      attr_reader :name, :modulepath, :manifest, :configuration
      alias full_modulepath modulepath

      def initialize(name, modulepath, manifest, directory)
        @name = name.to_sym
        @modulepath = modulepath
        @manifest = manifest
        @configuration = Configuration.new(directory.empty? ? nil : directory)
      end

      def module(name) = Module.find(name)
      def modules = Bunraku::Native.module_names.map { |name| Module.find(name) }
      def module_by_forge_name(name) = modules.find { |found| found.forge_name == name.tr('-', '/') }
      def each_plugin_directory(&) = Bunraku::Modules.lib_dirs.each(&)
      def known_resource_types = Resource::Type
      def [](setting) = Puppet[setting]
      def to_s = name.to_s
      def to_sym = name
      def inspect = "#<Puppet::Node::Environment #{name}>"
    end
  end
end
