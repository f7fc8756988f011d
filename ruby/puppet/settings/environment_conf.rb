# frozen_string_literal: true

module Puppet
  class Settings
    # An environment.conf. Relative paths start from its directory.
    class EnvironmentConf
      def self.load_from(directory, global_modulepath) = new(directory, global_modulepath)

      attr_reader :path_to_env, :global_modulepath

      def initialize(directory, global_modulepath)
        @path_to_env = directory && File.expand_path(directory)
        @global_modulepath = global_modulepath
        @given = (Bunraku::Native.ini_entries("#{@path_to_env}/environment.conf")['main'] if directory) || {}
      end

      def raw_setting(name) = @given[name.to_s]
      def manifest = absolute(@given['manifest'] || Puppet[:default_manifest])
      def config_version = @given['config_version']&.then { |path| absolute(path) }
      def modulepath = module_directories.map { |directory| absolute(directory) }.join(':')
      def static_catalogs = switch(:static_catalogs)
      def rich_data = switch(:rich_data)

      private

      def module_directories = @given['modulepath']&.split(':') || ['modules', *global_modulepath]
      def absolute(path) = path.start_with?('$') ? path : File.expand_path(path, path_to_env)
      def switch(name) = @given.key?(name.to_s) ? @given[name.to_s] == 'true' : Puppet[name]
    end
  end
end
