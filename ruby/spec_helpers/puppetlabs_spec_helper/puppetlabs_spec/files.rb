# frozen_string_literal: true

module PuppetlabsSpec
  # Temporary paths, which last until the end of the next example.
  module Files
    class << self
      def private_directory = Dir.mktmpdir('spec').tap { |directory| (@directories ||= []) << directory }

      def cleanup
        FileUtils.rm_rf(@directories.pop) while @directories&.any?
      end
    end

    def make_absolute(path) = File.expand_path(path)
    def tmpfilename(name) = File.join(Files.private_directory, File.basename(Array(name).join))
    def tmpdir(name) = tmpfilename(name).tap { |path| Dir.mkdir(path) }
  end
end
