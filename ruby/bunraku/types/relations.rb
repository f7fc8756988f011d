# frozen_string_literal: true

module Bunraku
  module Types
    # Automatic relationships: `autorequire(:file) { paths }` in a type, `autorequire` on a resource.
    module Relations
      KINDS = %i[require subscribe before notify].freeze

      # The type's side.
      module Declarations
        KINDS.each do |kind|
          define_method(:"auto#{kind}") { |type, &titles| relation_blocks(kind)[type] = titles }
          define_method(:"eachauto#{kind}") { |&visit| relation_blocks(kind).each(&visit) }
        end

        def relation_blocks(kind) = (@relation_blocks ||= {})[kind] ||= {}
      end

      KINDS.each { |kind| define_method(:"auto#{kind}") { |within = nil| autorelation(kind, within) } }

      def autorelation(kind, within = nil)
        blocks = self.class.relation_blocks(kind)
        return [] if blocks.empty?

        blocks.flat_map do |type, titles|
          related_resources(type, titles, within || catalog).map do |other|
            ends = %i[require subscribe].include?(kind) ? [other, self] : [self, other]
            Puppet::Relationship.new(*ends)
          end
        end
      end

      # The edges that the resource declares.
      def builddepends = KINDS.flat_map { |kind| parameter(kind)&.to_edges.to_a }

      private

      def related_resources(type, titles, catalog)
        found = instance_eval(&titles) if Puppet::Type.type?(type)
        (found.is_a?(Array) ? found : [found]).filter_map do |other|
          other.is_a?(Puppet::Type) ? other : other && catalog.resource(type, other)
        end
      end
    end
  end
end
