# frozen_string_literal: true

module Puppet
  # The tasks and plans of the environment's modules.
  module InfoService
    RUNNABLE = %r{\A[a-z][a-z0-9_/]*(?:\.(?!md\z|conf\z)\w+)?\z}

    class << self
      def tasks_per_environment(name)
        list(name, :tasks_directory, '*') do |file|
          { metadata: Util::Json.load_file_if_valid(file.sub(/(\.\w+)?\z/, '.json')) || {} }
        end
      end

      def plans_per_environment(name) = list(name, :plans_directory, '**/*.{pp,yaml}') { {} }

      private

      def list(environment, kind, pattern)
        Node::Environment.get!(environment).modules.flat_map do |found|
          files = Dir.glob(pattern, base: found.public_send(kind)).grep(RUNNABLE)
          files.uniq { |file| file[/[^.]*/] }.map do |file|
            name = [found.name, *file[/[^.]*/].split('/')].join('::').delete_suffix('::init')
            { module: { name: found.name }, name:, **yield(File.join(found.public_send(kind), file)) }
          end
        end
      end
    end
  end
end
