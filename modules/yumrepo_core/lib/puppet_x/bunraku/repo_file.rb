# frozen_string_literal: true

module PuppetX
  module Bunraku
    # One INI file of yum's. It is held as lines of bytes, so that an edit changes only the lines of its own key.
    class RepoFile
      # `section` is the name of the heading at or above the line. `key` is set on a setting and on its continuations.
      Line = Struct.new(:bytes, :kind, :section, :key)

      BYTE_ORDER_MARK = "\xEF\xBB\xBF".b.freeze
      COMMENT = /\A([#;]|\s*\z|\s*rem\s)/i.freeze

      # `value` as it reads back once written. Further lines are indented, or they would be keys of their own.
      def self.as_stored(value)
        first, *rest = value.to_s.split(/\r\n?|\n/)
        rest = rest.grep(/\S/).map { |line| line.start_with?(' ', "\t") ? line : "  #{line}" }
        [first.to_s.strip, *rest].join("\n")
      end

      # Empty if there is no such file.
      def self.read(path)
        new(path, File.exist?(path) ? File.binread(path) : ''.b)
      end

      attr_reader :path

      def initialize(path, bytes)
        @path = path
        @original = bytes
        @newline = bytes.match?(/\A[^\n]*\r\n/) ? "\r\n" : "\n"
        @utf16 = bytes.start_with?("\xFF\xFE".b, "\xFE\xFF".b)
      end

      def sections
        lines.select { |line| line.kind == :heading }.map(&:section)
      end

      # A file is parsed only if it may have the section, so a fault in it fails no other file's repositories.
      def section?(name)
        (@lines || (@utf16 ? @original.delete("\0") : @original).include?("[#{name}]".b)) && sections.include?(name)
      end

      # The section's values by key. Of a repeated key, the last counts.
      def settings(name)
        lines.select { |line| line.section == name && line.key }.each_with_object({}) do |line, values|
          text = decode(line.bytes.chomp)
          values[line.key] = line.kind == :setting ? text.partition('=').last.strip : "#{values[line.key]}\n#{text}"
        end
      end

      # A value of nil removes the key.
      def set(name, key, value)
        own = ->(line) { line.section == name && line.key == key }
        position = lines.index(&own) || span(name).end
        indentation = lines[position].bytes[/\A[ \t]*/] if lines.any?(&own)
        lines.reject!(&own)
        return if value.nil?

        text = "#{indentation}#{key}=#{self.class.as_stored(value)}\n"
        lines.insert(position, *text.b.each_line.with_index.map do |bytes, index|
          Line.new(bytes.chomp + @newline, index.zero? ? :setting : :continuation, name, key)
        end)
      end

      # Appends a section: an empty one, or the lines that `remove` gave.
      def add(name, moved = nil)
        lines.concat(moved || [Line.new("[#{name}]#{@newline}".b, :heading, name)])
      end

      # Takes a section out, and returns its lines.
      def remove(name)
        removed = []
        removed.concat(lines.slice!(span(name))) while sections.include?(name)
        removed
      end

      def bytes
        *ended, last = lines.map(&:bytes)
        ended.map! { |line| line.end_with?("\n") ? line : line + @newline }
        [(BYTE_ORDER_MARK if @original.start_with?(BYTE_ORDER_MARK)), *ended, last].join
      end

      private

      def decode(bytes)
        bytes.dup.force_encoding(Encoding::UTF_8).scrub
      end

      # A section's lines, less the comments that stand directly above the next heading and so describe that.
      def span(name)
        first = lines.index { |line| line.kind == :heading && line.section == name }
        last = (first + 1...lines.size).find { |index| lines[index].kind == :heading } or return first...lines.size
        last -= 1 while lines[last - 1].kind == :comment && lines[last - 1].bytes.match?(/\S/)
        first...last
      end

      def lines
        @lines ||= begin
          refuse_other_forms
          context = Line.new
          @original.delete_prefix(BYTE_ORDER_MARK).each_line.with_index(1).map do |bytes, number|
            line = parse(bytes, context) or
              raise Puppet::Error, "#{path}:#{number}: this is not a comment, a heading or a setting below a heading"
            line.kind == :comment ? line : context = line
          end
        end
      end

      # Read by line feeds, such a file would be one line, and removing its first section would remove them all.
      def refuse_other_forms
        raise Puppet::Error, "#{path}:1: this file is saved as UTF-16; save it as UTF-8" if @utf16

        before = @original[/\A.*?\r(?=[^\r\n])/m] or return
        raise Puppet::Error, "#{path}:#{before.count("\n") + 1}: a line ends with a carriage return alone; " \
                             'save the file with LF or CRLF'
      end

      # `context` is the last line that was no comment.
      def parse(bytes, context)
        return Line.new(bytes, :comment, context.section) if bytes.match?(COMMENT)
        return Line.new(bytes, :continuation, context.section, context.key) if context.key && bytes.match?(/\A\s/)

        heading = bytes[/\A\[([^\]]+)\]/, 1]
        return Line.new(bytes, :heading, decode(heading)) if heading

        key = bytes[/\A\s*([^\s=]+)\s*=/, 1]
        Line.new(bytes, :setting, context.section, decode(key)) if key && context.section
      end
    end
  end
end
