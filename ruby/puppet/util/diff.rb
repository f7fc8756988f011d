# frozen_string_literal: true

module Puppet
  module Util
    # Differences between files, by the program that the `diff` setting names.
    module Diff
      def diff(old_path, new_path)
        return '' if Puppet[:diff].to_s.empty?

        Execution.execute([Puppet[:diff], *Puppet[:diff_args].to_s.split, old_path, new_path], failonfail: false)
      end
      module_function :diff

      def string_file_diff(path, text)
        require 'tempfile'
        Tempfile.create('bunraku-diff') do |proposed|
          proposed.write(text)
          proposed.flush
          notice("\n#{diff(path, proposed.path)}")
        end
      end
    end
  end
end
