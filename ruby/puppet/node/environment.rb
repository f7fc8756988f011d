# frozen_string_literal: true

module Puppet
  class Node
    # An environment. Only the one that this process serves can run code; any other is a name and a module path.
    class Environment
      NO_MANIFEST = :no_manifest

      class << self
        def current = @current ||= new(*Bunraku::Native.environment)
        def forget_current = @current = nil

        def create(name, modulepath, manifest = NO_MANIFEST, _config_version = nil)
          new(name, modulepath.map { |directory| File.expand_path(directory) }, manifest)
        end

        def remote(name) = create(name, [])
        def named(name) = name.nil? ? current : get(name) || remote(name)
        def valid_name?(name) = name.match?(/\A\w+\z/)
        def split_path(path) = path.split(':')

        # The class also stands for `Puppet.lookup(:environments)`.
        def get(name) = (current if name.to_s == current.to_s)
        def get!(name) = get(name) || raise(Error, "only the environment '#{current}' is visible from here")
        def get_conf(name) = get(name)&.configuration
        def list = [current]
      end

      attr_reader :name, :modulepath, :manifest
      alias full_modulepath modulepath

      def initialize(name, modulepath, manifest, directory = '')
        @name = name.to_sym
        @modulepath = modulepath
        @manifest = manifest
        @directory = (directory unless directory.empty?)
      end

      def configuration = Settings::EnvironmentConf.load_from(@directory, [*Puppet[:basemodulepath]&.split(':')])
      def config_version = configuration.config_version
      def static_catalogs? = configuration.static_catalogs
      def rich_data? = configuration.rich_data
      def configured_path = @directory
      alias resolved_path configured_path

      def module(name) = current? ? Module.find(name) : modules.find { |found| found.name == name.to_s }

      def modules
        return modules_by_path.values.flatten.uniq(&:name) unless current?

        Bunraku::Native.module_names.map { |name| Module.find(name) }
      end

      def modules_by_name = modules.to_h { |found| [found.name, found] }
      def module_by_forge_name(name) = modules.find { |found| found.forge_name == name.tr('-', '/') }

      def modules_by_path
        modulepath.to_h do |directory|
          names = Dir.glob('*', base: directory).select { |name| Module.is_module_directory?(name, directory) }
          [directory, names.map { |name| Module.new(name, File.join(directory, name), self) }]
        end
      end

      def each_plugin_directory(&) = (current? ? Bunraku::Modules.lib_dirs : modules.map(&:plugin_directory)).each(&)
      def known_resource_types = Resource::Type
      def loaders = Pops::Loaders
      def [](setting) = Puppet[setting]
      def ==(other) = other.is_a?(Environment) && [name, modulepath] == [other.name, other.modulepath]
      alias eql? ==
      def hash = [name, modulepath].hash
      def to_s = name.to_s
      def to_sym = name
      def to_yaml(*options) = to_s.to_yaml(*options)
      def inspect = "#<Puppet::Node::Environment #{name}>"

      private

      def current? = equal?(Environment.current)
    end
  end
end
