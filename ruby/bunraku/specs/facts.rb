# frozen_string_literal: true

require 'facter/resolved_fact'

module Bunraku
  module Specs
    # Facter for the examples that compile nothing: this machine's facts, and the custom facts of the module, whose
    # files load when a fact is asked for. As in Facter 4, each answer is an object that lasts until `clear`, so that a
    # spec can put a mock on it.
    module Facts
      # Out of the reach of mocks.
      VARIABLES = ENV.method(:to_hash)

      # Facter's own methods. In an example of rspec-puppet's, they answer from the example's facts.
      module API
        def value(name) = Pretence.active? ? super : Facts.answer(name)&.value
        def fact(name) = Pretence.active? ? super : Facts.answer(name)
        def [](name) = fact(name)
        def to_hash = Pretence.active? ? super : Facts.to_hash
        def loadfacts = (Facts.load_all unless Pretence.active?)
        def search(*directories) = Pretence.active? ? super : search_path.concat(directories.map(&:to_s)).then { nil }
        def reset = Facts.reset

        def clear
          clear_messages
          flush
          Facts.clear
        end

        # Specs that also run on Facter 2 ask for it, and get nil from Facter 4.
        def collection = say(:err, :error, 'Facter 4 has no `collection`')
      end

      # Facter::Core::Resolvable. A condition sees a mock on a fact, and not one on `Facter.value`.
      module Conditions
        private

        def value_of(name) = Pretence.active? ? super : Facter[name]&.value
      end

      @answers = {}
      @loaded = []
      @core = {}

      class << self
        def answer(query)
          query = query.to_s.downcase
          @answers.fetch(query) { find(query)&.then { @answers[query] = Facter::ResolvedFact.new(query, *_1) } }
        end

        def to_hash
          load_all
          custom = CustomFacts.names.to_h { |name| [name, custom_value(name)] }
          (@all ||= Native.all_facts).then { |all| copy(all) }.merge(custom.compact).sort.to_h
        end

        def load_all = own_directories.each { |path| Dir.glob('*.rb', base: path) { load_file("#{path}/#{_1}") } }

        def reset
          definitions.each(&:clear)
          nil
        end

        def clear
          @answers.clear
          reset
        end

        # What a file or a `before(:all)` has defined is there for each of its examples, but for rspec-puppet's.
        def start(with_definitions:)
          @outer = definitions.map(&:dup)
          @answers.clear
          with_definitions ? CustomFacts.facts.transform_values!(&:dup) : reset
        end

        def finish
          @answers.clear
          definitions.zip(@outer) { |now, outer| now.replace(outer) } if @outer
          @outer = nil
        end

        private

        def definitions = [CustomFacts.facts, @loaded, Facter.search_path, Facter.search_external_path]

        # The value in an array, or nil if there is no such fact. A custom fact exists even when it has no value.
        def find(query)
          load_by_name(query)
          found = find_loaded(query)
          return found if found

          load_all
          find_loaded(query) || note_broken_files(query)
        end

        def find_loaded(query)
          return [custom_value(query)] if CustomFacts.find(query)

          root, *keys = query.split('.')
          value = CustomFacts.find(root) ? dig(custom_value(root), keys) : core_value(query)
          [value] unless value.nil?
        end

        def dig(value, keys)
          keys.reduce(value) do |within, key|
            case within
            when Hash then within[key]
            when Array then within[Integer(key, 10)] if key.match?(/\A\d+\z/)
            end
          end
        end

        # A variable of the environment outweighs all else, and a core fact any resolution without a weight.
        def custom_value(name)
          core = core_value(name)
          return core if variable_for?(name)

          value = CustomFacts.find(name).resolve_once(core.nil? ? 0 : 1)
          value.nil? ? core : value
        end

        def core_value(query)
          external = Facter.search_external_path
          return Native.plain_fact(query, external) if external.any? || variable_for?(query[/[^.]*/])

          copy(@core.fetch(query) { @core[query] = Native.plain_fact(query, []) })
        end

        def variable_for?(name) = VARIABLES.call.any? { |key, _| key.b[/\Afacter_?(\w+)\z/i, 1]&.casecmp?(name) }
        def copy(value) = Marshal.load(Marshal.dump(value))

        def load_by_name(name)
          return unless name.match?(/\A[\w.-]+\z/)

          own = own_directories.map { |directory| "#{directory}/#{name}.rb" }.select { |path| File.file?(path) }
          (own.empty? ? [*Modules.find("facter/#{name}.rb")] : own).each { |path| load_file(path) }
        end

        # Not those of the fixtures, whose files would run among the example's mocks, and not those of an installed
        # Facter.
        def own_directories
          top = "#{Dir.pwd}/"
          own = $LOAD_PATH.map { |path| File.expand_path(path) }.select do |path|
            path.start_with?(top) && !path.start_with?(ROOT) && !path.match?(%r{/(?:fixtures/modules|gems)/})
          end
          others = VARIABLES.call.fetch('FACTERLIB', '').split(':') + Facter.search_path
          (own.map { |path| "#{path}/facter" } + others).select { |path| File.directory?(path) }.uniq
        end

        def load_file(path)
          return if @loaded.include?(path)

          @loaded << path
          error = MissingAPITracker.ignoring { CustomFacts.load_file(path) }
          error ? (@broken ||= {})[path] = error : @broken&.delete(path)
        end

        def note_broken_files(query)
          @broken&.each do |path, error|
            text = path.b + Native.read_ruby_file(path).to_s.b
            MissingAPITracker.note_error(error) if text.include?(query[/[^.]*/].b)
          end
          nil
        end
      end

      Facter.singleton_class.prepend(API)
      Facter::Util::Resolution.superclass.prepend(Conditions)
    end
  end
end
