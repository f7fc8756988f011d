# frozen_string_literal: true

module Bunraku
  module Types
    # Puppet has a file for each core type, each of its attributes and providers, and each feature. Modules require
    # them by name to be sure of the classes.
    module CoreFiles
      class << self
        # Defines what Puppet's file at `path` would, and gives a file that is loaded already. Nil if there is none.
        def find(path)
          __FILE__ if define(*path.delete_suffix('.rb').split('/'))
        end

        private

        def define(root, kind = nil, name = nil, part = nil, *)
          return false unless root == 'puppet' && name
          return Puppet::Util::Feature.standard?(name) && part.nil? if kind == 'feature'
          return false unless %w[type provider].include?(kind) && Core.type?(name)

          type = Puppet::Type.type(name)
          kind == 'type' ? part.nil? || type.validattr?(part) : part && type.provider(part)
        end
      end
    end
  end
end
