# frozen_string_literal: true

module Puppet
  module Pops
    module Types
      # For classes whose instances are those of an Object type.
      module PuppetObject
        def _pcore_type = Bunraku::Native.object_type(self)
        def _pcore_init_hash = Bunraku::Native.object_hash(self)
        def to_s = Bunraku::Native.text(self)
      end

      # An instance of an Object type that has no Ruby class of its own, such as Deferred.
      class NativeObject
        include Bunraku::Crossing
        include PuppetObject

        def initialize(handle)
          @handle = handle
        end

        def ==(other) = other.is_a?(NativeObject) && Bunraku::Native.same?(self, other)
        alias eql? ==
        def hash = to_s.hash
        alias inspect to_s
        def native_form = ['value', @handle]

        def method_missing(name, *arguments, &block)
          return super unless respond_to?(name)

          Bunraku::Native.call_member(self, name.to_s, arguments, Bunraku::Lambda.describe(block))
        end

        def respond_to_missing?(name, *) = Bunraku::Native.member?(self, name.to_s)
      end
    end
  end
end
