# frozen_string_literal: true

module Bunraku
  # Extends `$facts` of a node that lists unresolved facts, so that asking for one of them fails. A default proc would
  # keep modules from copying the hash with Marshal.
  module UnresolvedFacts
    def self.guard(facts) = facts.extend(self)

    %i[[] dig fetch key? has_key? include? member?].each do |reader|
      define_method(reader) do |name, *rest, &block|
        # Unlike `[]`, `assoc` does not come back here.
        listed = assoc('bunraku_unresolved_facts')&.last
        Native.refuse_unresolved_fact(name) if listed.is_a?(Array) && listed.include?(name) && !assoc(name)
        super(name, *rest, &block)
      end
    end
  end
end
