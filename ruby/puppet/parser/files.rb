# frozen_string_literal: true

module Puppet
  module Parser
    # Finds what "module/path" names.
    module Files
      module_function

      def find_file(name, _environment = nil) = Bunraku::Native.find_file(name)
      def find_template(name, _environment = nil) = Bunraku::Native.find_template(name)
      def split_file_path(name) = (name.split('/', 2) unless name.empty? || name.start_with?('/'))
    end
  end
end
