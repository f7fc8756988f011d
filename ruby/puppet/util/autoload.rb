# frozen_string_literal: true

module Puppet
  module Util
    # Loads the files in one directory of every module's lib.
    class Autoload
      @loaded = {}

      class << self
        def loaded?(name) = @loaded.key?(name.to_s.delete_suffix('.rb'))
        def get_file(name, _environment = nil) = Bunraku::Modules.find("#{name.to_s.delete_suffix('.rb')}.rb")
        def search_directories(_environment = nil) = Bunraku::Modules.lib_dirs
        alias module_directories search_directories
        def loadall(path, _environment = nil) = files_to_load(path).each { |name| load_file(name) unless loaded?(name) }

        def files_to_load(path, _environment = nil)
          Bunraku::Native.list_libraries(path.to_s).map { |file| File.join(path.to_s, File.basename(file)) }.uniq
        end

        def load_file(name, _environment = nil)
          file = get_file(name) or return false
          @loaded[name.to_s.delete_suffix('.rb')] = true
          require file
          true
        rescue ScriptError, StandardError => e
          raise Puppet::Error.new("Could not autoload #{name}: #{e.message}", e)
        end
      end

      attr_accessor :object, :path

      def initialize(object, path)
        raise ArgumentError, "#{path} must be relative to a module's lib directory" if path.to_s.start_with?('/')

        @object = object
        @path = path.to_s
      end

      def expand(name) = File.join(path, name.to_s)
      def load(name, _environment = nil) = Autoload.load_file(expand(name))
      def loaded?(name) = Autoload.loaded?(expand(name))
      def loadall(_environment = nil) = Autoload.loadall(path)
      def files_to_load(_environment = nil) = Autoload.files_to_load(path)
    end
  end
end
