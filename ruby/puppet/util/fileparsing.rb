# frozen_string_literal: true

module Puppet
  module Util
    # Turns lines into hashes and back, by the kinds of line that a provider declares.
    module FileParsing
      # One kind of line. Its hooks (process, post_parse, pre_gen, to_line) are singleton methods, which a provider
      # gives as options or defines in the block.
      class FileRecord
        include Util

        HOOKS = %i[post_parse pre_gen to_line].freeze
        DEFAULTS = { absent: '', separator: /\s+/, joiner: ' ', optional: [], fields: [], rollup: true }.freeze

        attr_accessor :name, :absent, :joiner, :separator, :rollup, :rts, :match, :block_eval
        attr_reader :type, :fields, :optional

        def initialize(type, **options, &block)
          @type = type.to_sym
          DEFAULTS.merge(options.select { |_, value| value }).each { |option, value| send(:"#{option}=", value) }
          return unless block

          block_eval == :instance ? instance_eval(&block) : define_singleton_method(block_eval || :process, &block)
        end

        HOOKS.each { |hook| define_method(:"#{hook}=") { |body| define_singleton_method(hook, &body) } }

        def text? = type == :text

        def fields=(names)
          @fields = names.map(&:to_sym)
          reserved = @fields & %i[record_type target on_disk]
          raise ArgumentError, "a field cannot be called #{reserved.first}" if reserved.any?
        end

        def optional=(names)
          @optional = names.map(&:to_sym)
        end

        def join(record)
          fields.filter_map do |field|
            next record[field].to_s unless [nil, :absent, [:absent]].include?(record[field])

            optional.include?(field) ? absent : raise(ArgumentError, "the field '#{field}' needs a value")
          end.join(joiner)
        end

        # The fields of `line`, or nil if it is of another kind.
        def fields_of(line)
          return process(line.dup) if respond_to?(:process)
          return split_fields(line) unless match

          found = match.match(line) or return
          fields.zip(found.captures).to_h.transform_values { |text| text == absent ? :absent : text }
        end

        def line_for(record)
          pre_gen(record = record.dup) if respond_to?(:pre_gen)
          return record[:line] if text?
          return to_line(record) if respond_to?(:to_line)

          if rts
            join(record).sub(rts == true ? /\s+$/ : rts, '')
          else
            join(record)
          end
        end

        private

        def split_fields(line)
          words = line.split(separator == ' ' ? / / : separator)
          record = fields.zip(words).to_h.transform_values { |word| word.nil? || word == absent ? :absent : word }
          surplus = words.drop(fields.size)
          record[fields.last] = [record[fields.last], *surplus].join(joiner) if rollup && surplus.any?
          record
        end
      end

      attr_writer :line_separator, :trailing_separator

      def line_separator = @line_separator || "\n"
      def trailing_separator = defined?(@trailing_separator) ? @trailing_separator : true

      def text_line(name, options, &block)
        raise ArgumentError, "the text line '#{name}' needs :match" unless options.key?(:match)

        declare_line(FileRecord.new(:text, name: name.to_sym, **options, &block))
      end

      def record_line(name, options, &block)
        raise ArgumentError, "the record line '#{name}' needs :fields" unless options.key?(:fields)

        declare_line(FileRecord.new(:record, name: name.to_sym, **options, &block))
      end

      def records? = !line_kinds.empty?
      def clear_records = line_kinds.clear
      def record_type(name) = line_kinds[name.to_sym]
      def fields(name) = record_type(name)&.fields&.dup
      def valid_attr?(kind, attribute) = attribute.to_sym == :ensure || fields(kind).to_a.include?(attribute.to_sym)
      def lines(text) = text.split(line_separator)

      def parse(text)
        lines(text).map.with_index(1) do |line, number|
          parse_line(line) or raise ResourceError.new("cannot make sense of #{line.inspect}", nil, number)
        end
      end

      def parse_line(line)
        raise DevError, "#{self} declares no kinds of line" unless records?

        line_kinds.each_value do |kind|
          record = (kind.text? ? handle_text_line(line, kind) : handle_record_line(line, kind)) or next
          kind.post_parse(record) if kind.respond_to?(:post_parse)
          return record
        end
        nil
      end

      def handle_text_line(line, kind) = ({ record_type: kind.name, line: } if kind.match.match?(line))

      def handle_record_line(line, kind)
        record = kind.fields_of(line) or return
        raise DevError, "the block of the line '#{kind.name}' must give a hash" unless record.is_a?(Hash)

        record.update(record_type: kind.name)
      end

      def to_file(records)
        text = records.map { |record| to_line(record) }.join(line_separator)
        trailing_separator ? text + line_separator : text
      end

      def to_line(record)
        kind = record_type(record[:record_type])
        kind ? kind.line_for(record) : raise(ArgumentError, "no kind of line is called #{record[:record_type]}")
      end

      private

      def line_kinds = @record_types ||= {} # rubocop:disable Naming/MemoizedInstanceVariableName -- modules read it

      def declare_line(kind)
        raise ArgumentError, "the line '#{kind.name}' is declared twice" if line_kinds.key?(kind.name)

        line_kinds[kind.name] = kind
      end
    end
  end
end
