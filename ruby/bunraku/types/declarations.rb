# frozen_string_literal: true

module Bunraku
  module Types
    # Judges, from their syntax, whether the files of a type and its providers do nothing but declare them. If so, the
    # schema follows from their text alone, and a compile that runs their `require` statements can skip the rest.
    #
    # Only code that runs while a file loads counts, and whatever is not listed here is taken to do more.
    class Declarations
      # Syntax that does only what its parts do.
      NEUTRAL = %i[SCOPE BLOCK BEGIN ARGS MASGN LIST ZLIST HASH SPLAT ARGSCAT ARGSPUSH DOT2 DOT3 LIT STR SYM INTEGER
                   FLOAT REGX FILE DSTR DSYM DREGX EVSTR TRUE FALSE NIL LASGN DASGN LVAR DVAR].freeze
      CONDITIONAL = %i[IF UNLESS CASE WHEN AND OR RESCUE RESBODY].freeze
      # What touches `self`, and so is harmless only within the definition.
      INNER = %i[IASGN IVAR ALIAS].freeze

      # Methods of the definition that run their block at once, and those that keep it for later or take none.
      RUNNING = %i[newparam newproperty ensurable has_command].freeze
      KEEPING = %i[desc doc= feature validate munge unmunge defaultto nodefault newvalue newvalues aliasvalue
                   defaultvalues isnamevar isrequired sensitive autorequire autobefore autonotify autosubscribe
                   apply_to_all apply_to_device apply_to_host commands optional_commands is_optional environment
                   confine defaultfor notdefaultfor has_feature has_features mk_resource_methods initvars text_line
                   record_line attr_reader attr_writer attr_accessor private protected public alias_method
                   define_method include extend lambda proc _].freeze
      # Methods of strings, arrays and hashes.
      PLAIN = %i[each each_pair each_key map collect to_s to_sym inspect join keys values sort uniq flatten merge
                 first last include? freeze dup strip chomp split gsub sub tr upcase downcase capitalize
                 [] + - % == != ! =~].freeze
      CONSTANT_CALLS = %w[Array.new Hash.new File.join File.dirname File.expand_path Regexp.new Regexp.union
                          Regexp.escape Puppet::Util::Checksums.known_checksum_types].freeze
      # A provider may also ask about the machine, since no answer can change the schema.
      QUESTIONS = %w[ENV.[] Facter.value Puppet.[] Puppet.version Puppet::Util::Package.versioncmp
                     Puppet::Util::Platform.windows? File.exist? File.file? File.directory? File.executable?].freeze
      # The methods that a type may define for itself, of those that every type has.
      OVERRIDABLE = %i[instances parameters_to_include title_patterns].freeze

      class << self
        # `sources` has the path and text of the type's file, and then of each provider's. Returns the `require`
        # statements by path, or nil if a file does more than declare.
        def requires_of(name, sources)
          found = sources.each_slice(2).with_index.to_h do |(path, text), position|
            [path, new(name.to_sym, provider: position.positive?).requires_in(text)]
          end
          found.reject { |_, code| code.empty? } if found.values.all?
        end
      end

      def initialize(type, provider:)
        @type = type
        @provider = provider
        @requires = []
        @constants = []
      end

      def requires_in(text)
        @requires.join("\n") if declares?(RubyVM::AbstractSyntaxTree.parse(text, keep_script_lines: true), [])
      rescue SyntaxError, ArgumentError, EncodingError
        nil
      end

      private

      # `within` may hold :definition and :condition.
      def declares?(node, within)
        return true unless node.is_a?(RubyVM::AbstractSyntaxTree::Node)

        case node.type
        when *NEUTRAL then parts_declare?(node, within)
        when *CONDITIONAL then parts_declare?(node, within | [:condition])
        when *INNER then within.include?(:definition) && parts_declare?(node, within)
        when :ITER then call_declares?(*node.children, within)
        when :FCALL, :VCALL, :CALL, :OPCALL, :ATTRASGN then call_declares?(node, nil, within)
        when :CONST, :COLON2, :COLON3 then known_constant?(constant_path(node))
        else definition_declares?(node, within)
        end
      end

      def parts_declare?(node, within) = node.children.all? { |part| declares?(part, within) }

      def definition_declares?(node, within)
        owner, name = node.children
        case node.type
        when :LAMBDA then true
        when :DEFN then within.include?(:definition)
        when :DEFS then within.include?(:definition) && owner.type == :SELF && own_method?(name)
        when :CDECL then owner.is_a?(Symbol) && declares?(node.children.last, within) && @constants.push(owner.to_s)
        when :MODULE then within.empty? && constant_path(owner) == 'Puppet' && declares?(name, within)
        end
      end

      def own_method?(name)
        return true if OVERRIDABLE.include?(name) || (@provider && !(RUNNING + KEEPING).include?(name))

        [Puppet::Type, Puppet::Property].none? { |parent| parent.respond_to?(name, true) }
      end

      def call_declares?(node, block, within)
        receiver, name, arguments = %i[FCALL VCALL].include?(node.type) ? [nil, *node.children] : node.children
        return false unless name.is_a?(Symbol) && declares?(arguments, within)
        return own_call_declares?(node, name, block, within) if receiver.nil? || receiver.type == :SELF
        return declares?(block, within | [:definition]) if opens_definition?(receiver, name, arguments)
        return within.empty? && @requires.push(node.source) if extends_load_path?(receiver, name)

        declares?(block, within) && harmless_call?(receiver, name, within)
      end

      def own_call_declares?(node, name, block, within)
        return note_require(node, within) if %i[require require_relative].include?(name)
        return true if name == :__dir__

        within.include?(:definition) && (RUNNING.include?(name) ? declares?(block, within) : KEEPING.include?(name))
      end

      def opens_definition?(receiver, name, arguments)
        return name == :newtype && type_class?(receiver) && names_type?(arguments) unless @provider

        owner, finder, type = receiver.children
        name == :provide && receiver.type == :CALL && finder == :type && type_class?(owner) && names_type?(type)
      end

      def extends_load_path?(receiver, name) = receiver.source == '$LOAD_PATH' && %i[unshift push <<].include?(name)
      def type_class?(node) = %w[Puppet::Type Type].include?(constant_path(node))
      def names_type?(arguments) = literal_in(arguments).to_s.downcase == @type.to_s

      def harmless_call?(receiver, name, within)
        if (owner = constant_path(receiver)) && !@constants.include?(owner)
          return CONSTANT_CALLS.include?("#{owner}.#{name}") || (@provider && QUESTIONS.include?("#{owner}.#{name}"))
        end
        return @provider && name.end_with?('?') if receiver.source == 'Puppet.features'

        PLAIN.include?(name) && declares?(receiver, within)
      end

      # What a provider requires only if it can is loaded when one of its constants is missed.
      def note_require(node, within)
        return @provider if within.include?(:condition)

        feature = literal_in(node.children.last) if node.children.first == :require
        @requires.push(node.source) unless feature.is_a?(String) && (own_file?(feature) || CoreFiles.find(feature))
        true
      end

      # A type may name only its own constants and our classes, since another's could come from anywhere.
      def known_constant?(path)
        return false unless path
        return true if @constants.include?(path)
        return path != 'ENV' if @provider

        owner = path[/\APuppet::Type::(\w+)::/, 1]
        owner ? Core.type?(owner.downcase) : own_file?(Puppet::Util::ConstantInflector.constant2file(path))
      end

      def own_file?(feature) = File.file?("#{ROOT}/#{feature}.rb")

      def constant_path(node)
        node.source[/\A(?:::)?([\w:]+)\z/, 1] if %i[CONST COLON2 COLON3].include?(node.type)
      end

      def literal_in(arguments)
        first = arguments.children.first if arguments&.type == :LIST
        first.children.first if %i[LIT SYM STR].include?(first&.type)
      end
    end
  end
end
