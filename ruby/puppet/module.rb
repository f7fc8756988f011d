# frozen_string_literal: true

module Puppet
  # A module on the module path.
  class Module
    attr_reader :name, :path

    def self.find(name, _environment = nil)
      path = Bunraku::Native.module_directory(name.to_s)
      new(name.to_s, path) if path
    end

    def initialize(name, path)
      @name = name
      @path = path
    end

    def environment = Node::Environment.current
    def modulepath = File.dirname(path)
    def metadata = @metadata ||= Bunraku::Native.module_metadata(name) || {}
    def metadata_file = File.join(path, 'metadata.json')
    def has_metadata? = !metadata.empty?
    def forge_name = metadata['name']&.tr('-', '/')
    def plugin_directory = File.join(path, 'lib')
    def to_s = "Module #{name}(#{path})"
    def ==(other) = other.is_a?(Module) && path == other.path

    %w[version author license source summary description project_page dependencies].each do |field|
      define_method(field) { metadata[field] }
    end

    { file: 'files', template: 'templates', manifest: 'manifests', plugin: 'lib' }.each do |kind, directory|
      define_method(kind) { |file| existing(File.join(path, directory, *file)) }
      define_method("#{kind}s") { File.join(path, directory) }
      define_method("#{kind}s?") { !existing(File.join(path, directory)).nil? }
    end

    private

    def existing(file) = (file if Bunraku::Native.path_exists?(file))
  end
end
