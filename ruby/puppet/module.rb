# frozen_string_literal: true

module Puppet
  # A module on the module path.
  class Module
    class Error < Puppet::Error; end
    %i[MissingModule IncompatibleModule UnsupportedPlatform IncompatiblePlatform MissingMetadata FaultyMetadata
       InvalidName InvalidFilePattern].each { |name| const_set(name, Class.new(Error)) }

    FILETYPES = { 'manifests' => 'manifests', 'files' => 'files', 'templates' => 'templates', 'plugins' => 'lib',
                  'pluginfacts' => 'facts.d', 'locales' => 'locales', 'scripts' => 'scripts' }.freeze

    class << self
      def find(name, _environment = nil)
        path = name && Bunraku::Native.module_directory(name.to_s)
        new(name.to_s, path) if path
      end

      def is_module_directory_name?(name) = name.match?(/\A[a-z][a-z0-9_]*\z/)
      def is_module_namespaced_name?(name) = name.match?(/\A[a-zA-Z0-9]+-[a-z][a-z0-9_]*\z/)
      def is_module_directory?(name, path) = is_module_directory_name?(name) && File.directory?(File.join(path, name))
      def parse_range(range) = SemanticPuppet::VersionRange.parse(range)
    end

    attr_reader :name, :path

    def initialize(name, path, environment = nil)
      @name = name
      @path = path
      @environment = environment
    end

    def environment = @environment || Node::Environment.current
    def modulepath = File.dirname(path)
    def metadata = @metadata ||= read_metadata

    def read_metadata
      (@environment ? Util::Json.load_file_if_valid(metadata_file) : Bunraku::Native.module_metadata(name)) || {}
    end

    def has_metadata? = !metadata.empty?
    def forge_name = metadata['name']&.tr('-', '/')
    def has_hiera_conf? = !existing(hiera_conf_file).nil?
    def has_external_facts? = pluginfacts?
    def all_manifests = Dir.glob('**/*.pp', base: manifests).map { |file| File.join(manifests, file) }
    def task_file(file) = existing(File.join(tasks_directory, *file))
    def plan_file(file) = existing(File.join(plans_directory, *file))
    def dependencies_as_modules = dependencies.to_a.filter_map { environment.module(_1['name'][%r{[^/-]+\z}]) }
    def to_s = "Module #{name}(#{path})"
    def ==(other) = other.is_a?(Module) && path == other.path

    # The Forge's two ways to write a name are one.
    def dependencies = metadata['dependencies']&.map { |needed| needed.merge('name' => needed['name'].tr('-', '/')) }

    def match_manifests(inner)
      names = ['init', *inner].uniq
      names.flat_map { |pattern| Dir.glob("#{pattern.delete_suffix('.pp')}.pp", base: manifests) }.map { manifest(_1) }
    end

    %w[version author license source summary description project_page].each do |field|
      define_method(field) { metadata[field] }
    end

    { metadata_file: 'metadata.json', hiera_conf_file: 'hiera.yaml', license_file: 'License', plugin_directory: 'lib',
      plugin_fact_directory: 'facts.d', locale_directory: 'locales', tasks_directory: 'tasks',
      plans_directory: 'plans' }.each { |method, entry| define_method(method) { File.join(path, entry) } }

    FILETYPES.each do |kinds, directory|
      define_method(kinds.chop) { |file| existing(File.join(path, directory, *file)) }
      define_method(kinds) { File.join(path, directory) }
      define_method("#{kinds}?") { !existing(File.join(path, directory)).nil? }
    end

    private

    def existing(file) = (file if Bunraku::Native.path_exists?(file))
  end
end
