# frozen_string_literal: true

module Puppet
  class Parameter
    # One allowed value of an attribute: a word with its aliases, or a pattern.
    class Value
      attr_reader :name, :aliases, :event
      attr_accessor :block, :method, :required_features, :invalidate_refreshes

      # Words compare as symbols, so that true, 'true' and :true are one value.
      def self.word(value) = value == '' ? value : value.to_s.to_sym

      def initialize(name)
        @name = name.is_a?(Regexp) ? name : Value.word(name)
        @aliases = []
      end

      def regex? = @name.is_a?(Regexp)
      def alias(other) = @aliases << Value.word(other)
      def called?(word) = @name == word || @aliases.include?(word)
      def match?(value) = regex? ? @name.match?(value.to_s) : called?(Value.word(value))

      def event=(name)
        @event = Value.word(name)
      end
    end

    # What `newvalues` has allowed. While it is empty, everything is.
    class ValueCollection
      def initialize
        @words = []
        @patterns = []
        @latest = {}
      end

      def empty? = @latest.empty?
      def values = @words.map(&:name)
      def regexes = @patterns.map { |pattern| pattern.name.inspect }
      def newvalues(*names) = names.each { |name| newvalue(name) }

      def newvalue(name, options = {}, &block)
        allowed = Value.new(name)
        options.each { |option, setting| allowed.send(:"#{option}=", setting) unless option == :call }
        allowed.block = block
        allowed.method ||= "set_#{allowed.name}" if block && !allowed.regex?
        (allowed.regex? ? @patterns : @words) << allowed
        @latest[allowed.name] = allowed
      end

      def aliasvalue(name, other)
        original = match?(other) or raise DevError, "`aliasvalue` names '#{other}', which is not among the values"
        original.alias(name)
      end

      # The latest definition of a name holds its options.
      def value(name) = @latest[name]

      # The Value that allows `given`, or nil. Words come before patterns.
      def match?(given)
        return if empty?

        word = Value.word(given) unless @words.empty?
        position = @words.index { |allowed| allowed.called?(word) }
        position ? @words[position] : @patterns.find { |allowed| allowed.match?(given) }
      end

      def munge(given)
        allowed = match?(given)
        allowed.nil? || allowed.regex? ? given : allowed.name
      end

      def validate(given)
        return if empty? || match?(given)

        choices = { 'are' => values, 'match' => regexes }.reject { |_, list| list.empty? }
        sentences = choices.map { |verb, list| "Valid values #{verb} #{list.join(', ')}." }
        raise ArgumentError, "Invalid value #{given.inspect}. #{sentences.join(' ')}"
      end

      def doc
        words = @words.map { |word| ["`#{word.name}`", *word.aliases.map { |other| "`#{other}`" }].join(' or ') }
        choices = words + regexes.map { |pattern| "a match for `#{pattern}`" }
        choices.empty? ? '' : "Values: #{choices.join(', ')}."
      end
    end
  end
end
