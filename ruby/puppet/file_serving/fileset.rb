# frozen_string_literal: true

module Puppet
  module FileServing
    # The files below a directory of this machine, by relative paths.
    class Fileset
      # Each relative path, and the root of the first set that has it.
      def self.merge(*sets) = sets.each_with_object({}) { |set, all| set.files.each { |file| all[file] ||= set.path } }

      attr_accessor :recurse, :recurselimit, :max_files, :checksum_type, :ignore, :links
      attr_reader :path

      def initialize(path, options = {})
        @path = path == '/' ? path : path.chomp('/')
        raise ArgumentError, "#{path} is no absolute path of a file" unless path.start_with?('/') && File.exist?(path)

        options.each { |name, value| public_send("#{name}=", value) }
      end

      def files
        found = []
        level = [nil]
        depth = 0
        while recurse && level.any? { true } && (!recurselimit.is_a?(Integer) || depth < recurselimit)
          found.concat(level = level.flat_map { |directory| entries_in(directory) })
          raise Error, "#{path} has more than #{max_files} files" if max_files.to_i.between?(1, found.size - 1)

          depth += 1
        end
        ['.', *found]
      end

      private

      def entries_in(directory)
        whole = File.join(path, *directory)
        return [] unless File.directory?(whole) && (links.to_s == 'follow' || !File.symlink?(whole))

        names = Dir.children(whole).sort.reject { |name| [*ignore].any? { |glob| File.fnmatch?(glob.to_s, name) } }
        names.map { |name| File.join(*directory, name) }
      end
    end
  end
end
