# frozen_string_literal: true

module Puppet
  module Util
    # What modules remember between runs. The engine owns `statefile`, so they read that and write to a file beside it.
    module Storage
      FORMAT = 1

      class << self
        def state = @state || load
        def stateinspect = state.inspect
        def clear = state.clear
        def init = @state = {}

        def cache(owner)
          @cache ||= at_exit { store_at_exit }
          state[owner.is_a?(Symbol) ? owner : owner.to_s] ||= {}
        end

        def load
          @engine_state = read(Puppet[:statefile])
          @state = read(Puppet[:statefile]).merge(own_entries) { |_, engine, own| engine.merge(own) }
        end

        def store
          changes = state.to_h { |name, entry| [name, (entry.to_a - @engine_state.to_h[name].to_a).to_h] }
          changes.reject! { |_, entry| entry.empty? }
          return if changes == own_entries

          FileSystem.dir_mkpath(path)
          Yaml.dump({ 'format' => FORMAT, 'entries' => changes }, path)
        end

        private

        def path = File.join(File.dirname(Puppet[:statefile]), 'module_state.yaml')
        def own_entries = read(path).then { |stored| stored['format'] == FORMAT ? stored['entries'] : {} }
        def read(file) = Yaml.safe_load_file_if_valid(file, [Symbol, Time]).then { |data| data.is_a?(Hash) ? data : {} }

        def store_at_exit
          store
        rescue StandardError => e
          Puppet.err("cannot write #{path}: #{e.message}")
        end
      end
    end
  end
end
