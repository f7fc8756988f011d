# frozen_string_literal: true

require 'yaml'

module Puppet
  module Util
    # Reading YAML with aliases but without arbitrary classes. An empty document is false.
    module Yaml
      class YamlLoadError < Puppet::Error; end

      class << self
        def safe_load(text, classes = [], path = nil)
          YAML.safe_load(text, permitted_classes: classes, aliases: true, filename: path) || false
        rescue StandardError => e
          raise YamlLoadError.new(e.message, e)
        end

        def safe_load_file(path, classes = []) = safe_load(File.read(path, encoding: 'bom|utf-8'), classes, path)

        def safe_load_file_if_valid(path, classes = [])
          safe_load_file(path, classes)
        rescue YamlLoadError, Errno::ENOENT
          nil
        end

        def dump(value, path) = FileSystem.replace_file(path, 0o660) { |file| YAML.dump(value, file) }
      end
    end
  end
end
