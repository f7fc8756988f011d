# frozen_string_literal: true

module Bunraku
  # Spares Psych the plain texts, which the program reads itself, and any that has been parsed before: `loadyaml` and
  # Hiera backends give it the same files in every compile. The whole text is the key, so no edit can be missed, and
  # each caller gets objects of its own.
  class ParsedYAML
    # Objects of other classes may run code when they are made, or depend on the time zone.
    PLAIN_CLASSES = %w[Symbol Regexp Date].freeze
    CAPACITY = 8 << 20
    # What an entry counts for, besides its strings.
    OVERHEAD = 200
    # About how many bytes the program's values take for each of a text's.
    GROWTH = 4
    UNSET = Object.new.freeze

    # Replaces the method. A prepended one would recurse for ever under a module's `alias_method` chain.
    def self.install
      parser = Psych.method(:safe_load)
      keywords = parser.parameters.filter_map { |kind, name| name if kind == :key }
      return unless parser.parameters.size == keywords.size + 1

      Psych.singleton_class.remove_method(:safe_load)
      Psych.define_singleton_method(:safe_load, new(parser).lambda_with(keywords))
    end

    # Libraries read the method's parameters to tell Psych's version, so they must stay as they are.
    def lambda_with(keywords)
      instance_eval(<<~RUBY, __FILE__, __LINE__ + 1)
        # lambda { |yaml, aliases: UNSET| parsed.load(yaml, the options that were given) }
        parsed = self
        lambda do |yaml, #{keywords.map { |name| "#{name}: UNSET" }.join(', ')}|
          options = { #{keywords.map { |name| "#{name}: #{name}" }.join(', ')} }
          parsed.load(yaml, options.reject { |_, given| UNSET.equal?(given) })
        end
      RUBY
    end

    def initialize(parser)
      @parser = parser
      @unpatched = workings
      clear
    end

    def load(source, options)
      text = text_of(source, options) if repeatable?(options)
      return @parser.call(source, **options) unless text

      key = [text, options.except(:filename, :fallback).inspect]
      kept = @kept[key] || parse_plain(key, options)
      return copy_of(kept) if kept

      data = @parser.call(text, **options)
      remember(key) { Marshal.dump(data) } unless data.equal?(options[:fallback])
      data
    end

    private

    # A handle for the program's values, or nil if the text is for Psych.
    def parse_plain(key, options)
      return if options[:symbolize_names] || options[:strict_integer] || key.first.encoding != Encoding::UTF_8

      Native.parse_plain_yaml(key.first, options[:aliases] ? true : false)&.tap { |parsed| remember(key) { parsed } }
    end

    def copy_of(kept)
      kept.is_a?(String) ? Marshal.load(kept) : Native.copy_parsed_yaml(kept) # rubocop:disable Security/MarshalLoad
    end

    def clear
      @kept = {}
      @seen = {}
      @size = 0
    end

    # What modules patch to have Psych read a text in another way.
    def workings
      parts = [Psych::ScalarScanner, Psych::Visitors::ToRuby, Psych::Visitors::NoAliasRuby, Psych::TreeBuilder,
               Psych::Handlers::DocumentStream, Psych::Parser]
      parts.map { |part| contents_of(part) } << Psych.method(:parse) << Psych.method(:parse_stream)
    end

    def contents_of(part)
      methods = part.instance_methods(false) + part.private_instance_methods(false)
      [part.ancestors.take_while { |ancestor| ancestor != Object }, methods.map { |name| part.instance_method(name) },
       part.constants(false).map { |name| part.const_get(name) }]
    end

    def repeatable?(options)
      return false if options[:freeze] || Encoding.default_internal
      return false unless Psych.load_tags.empty? && Psych.domain_types.empty? && workings == @unpatched

      options.fetch(:permitted_classes, []).all? { |permitted| PLAIN_CLASSES.include?(permitted.to_s) }
    end

    # `load_file` gives an open file.
    def text_of(source, options)
      return source.dup if source.instance_of?(String)

      source.read if source.instance_of?(File) && options[:filename] && source.external_encoding == Encoding::UTF_8
    end

    # A text is kept the second time that it comes, so one that is made for a single node or run costs nothing.
    def remember(key)
      clear if @size > CAPACITY
      @size += OVERHEAD
      return @seen[key.hash] = true unless @seen.delete(key.hash)
      return if key.first.bytesize > CAPACITY / 4

      kept = @kept[key] = yield
      @size += key.first.bytesize + (kept.is_a?(String) ? kept.bytesize : GROWTH * key.first.bytesize)
    rescue TypeError, SystemStackError # Marshal cannot write everything.
      nil
    end
  end
end
