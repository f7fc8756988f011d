# frozen_string_literal: true

module FacterDB
  # Finds files of facts, and parses each when it is first wanted.
  module Files
    class << self
      # The files of the newest installed copy of a gem, by the Facter release that made them, newest first.
      def of_gem(name)
        (@of_gem ||= {})[name] ||= begin
          top = gem_directory(name)
          files = top ? Dir.glob('facts/*/*.facts', base: top).map { |path| "#{top}/#{path}" } : []
          files.group_by { |path| numbers(File.basename(File.dirname(path))) }.sort.reverse.to_h
        end
      end

      # The files in the directories of a search path.
      def below(paths)
        (@below ||= {})[paths] ||= paths.split(':').map(&:strip).reject(&:empty?).flat_map do |directory|
          warn "Warning: FACTERDB_SEARCH_PATHS names #{directory}, which is no directory" unless Dir.exist?(directory)
          Dir.glob('**/*.facts', base: directory).map { |path| File.expand_path(path, directory) }
        end
      end

      # The result is shared: copy it before handing it out.
      def read(path)
        (@read ||= {})[[path, FacterDB.inject_source?]] ||= begin
          facts = parse(path)
          facts.merge!('_facterdb_filename' => File.basename(path), '_facterdb_path' => path) if FacterDB.inject_source?
          facts
        end
      end

      def numbers(version) = version.to_s.scan(/\d+/).map(&:to_i)
      def forget = @of_gem = @below = @read = nil

      private

      def parse(path)
        facts = JSON.parse(File.read(path, encoding: 'bom|utf-8'))
        facts.is_a?(Hash) ? facts : raise(JSON::ParserError, 'it must be an object')
      rescue JSON::ParserError => e
        raise JSON::ParserError, "#{path} does not hold facts in JSON: #{e.message[0, 100]}"
      end

      def gem_directory(name)
        [Bunraku::Native.project_gem_homes, Gem.path, Bunraku::Native.all_gem_homes].each do |homes|
          copies = homes.flat_map do |home|
            Dir.glob("gems/#{name}-[0-9]*/facts", base: home).map { |path| File.expand_path("#{path}/..", home) }
          end
          return copies.max_by { |path| numbers(File.basename(path)) } unless copies.empty?
        end
        nil
      end
    end
  end
end
