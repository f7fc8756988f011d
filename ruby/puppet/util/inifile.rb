# frozen_string_literal: true

require_relative 'filetype'

module Puppet
  module Util
    # INI files that are read, changed and written back with their comments in place.
    module IniConfig
      # A line that is neither comment, heading nor setting.
      class IniParseError < Error
        include ExternalFileError
      end

      # A heading and what follows it. `entries` holds a [key, value] for a setting and a string for any other line.
      class Section
        attr_reader :name, :file, :entries
        attr_writer :destroy

        def initialize(name, file)
          @name = name
          @file = file
          @entries = []
          @dirty = @destroy = false
        end

        def destroy? = @destroy
        def dirty? = @dirty || @destroy
        def mark_dirty = @dirty = true
        def mark_clean = @dirty = false
        def add_line(line) = @entries << line
        def [](key) = @entries.assoc(key)&.last

        def []=(key, value)
          mark_dirty
          (@entries.assoc(key) || (@entries << [key]).last)[1] = value
        end

        def format
          return '' if destroy?

          lines = @entries.map { |entry| entry.is_a?(Array) ? ("#{entry.join('=')}\n" unless entry.last.nil?) : entry }
          "[#{name}]\n#{lines.join}"
        end
      end

      # One file. `contents` holds its leading comments, then its sections.
      class PhysicalFile
        attr_reader :filetype, :contents
        attr_accessor :destroy_empty, :file_collection

        def initialize(file, options = {})
          @file = file
          @filetype = FileType.filetype(:flat).new(file)
          @contents = []
          @destroy_empty = options.fetch(:destroy_empty, false)
        end

        def read = parse(@filetype.read)
        def sections = @contents.grep(Section)
        def get_section(name) = sections.find { |section| section.name == name }
        def format = @contents.map { |part| part.is_a?(Section) ? part.format : part }.join

        def parse(text)
          @section = @key = nil
          undecodable = Bunraku::Agent::WholeFiles.undecodable_line(text) unless text.valid_encoding?
          raise IniParseError.new('this line is not UTF-8', @file, undecodable) if undecodable

          text.delete_prefix("\uFEFF").each_line.with_index(1) { |line, number| take(line, number) }
          sections.each(&:mark_clean)
        end

        def add_section(name)
          if get_section(name) || file_collection&.include?(name)
            raise IniParseError.new("the section '#{name}' appears twice",
                                    @file)
          end

          Section.new(name, @file).tap { |section| @contents << section }
        end

        def store
          if destroy_empty && sections.all?(&:destroy?)
            @filetype.remove
          elsif sections.any?(&:dirty?)
            @filetype.write(format)
          end
          sections.each(&:mark_clean)
        end

        private

        def take(line, number)
          if line.match?(/\A([#;]|\s*\z|\s*rem\s)/i)
            return (@section&.entries || @contents) << "#{line.delete_suffix("\n")}\n"
          end
          return @section[@key] += "\n#{line.chomp}" if @key && line.match?(/\A\s/)

          heading = line[/\A\[([^\]]+)\]/, 1]
          return take_setting(line, number) unless heading

          @section = add_section(heading)
          @key = nil
        end

        def take_setting(line, number)
          @key, value = line.match(/\A\s*([^\s=]+)\s*=(.*)/)&.captures
          raise IniParseError.new('this line is not a setting, a heading or a comment', @file, number) unless @key
          raise IniParseError.new("the setting '#{@key}' comes before any section", @file, number) unless @section

          @section[@key] = value.strip
        end
      end

      # Several files, among which each section's name is unique.
      class FileCollection
        attr_reader :files

        def initialize
          @files = {}
        end

        def read(path) = open_file(path).read
        def store = @files.each_value(&:store)
        def each_file(&) = @files.keys.each(&)
        def each_section(&) = @files.values.flat_map(&:sections).each(&)
        def get_section(name) = @files.values.filter_map { |file| file.get_section(name) }.last
        alias [] get_section
        def include?(name) = !get_section(name).nil?
        def add_section(name, path) = (@files[path] || open_file(path)).add_section(name)

        private

        def open_file(path) = @files[path] = PhysicalFile.new(path).tap { |file| file.file_collection = self }
      end

      File = FileCollection
    end
  end
end
