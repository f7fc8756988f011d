# frozen_string_literal: true

module Facter
  module Util
    # Reading files that may not be there.
    module FileHelper
      class << self
        def safe_read(path, fallback = '') = File.readable?(path) ? File.read(path, encoding: 'utf-8') : fallback
        def dir_children(path) = Dir.children(path)

        def safe_readlines(path, fallback = [], separator = "\n", chomp: false)
          File.readable?(path) ? File.readlines(path, separator, chomp:, encoding: 'utf-8') : fallback
        end
      end
    end
  end
end
