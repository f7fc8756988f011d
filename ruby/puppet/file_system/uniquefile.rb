# frozen_string_literal: true

require 'tempfile'

module Puppet
  module FileSystem
    # A temporary file that stays until it is unlinked.
    class Uniquefile < Tempfile
      def self.open_tmp(name)
        file = new(name)
        yield file
      ensure
        file&.close!
      end

      def initialize(name, *directory)
        super
        ObjectSpace.undefine_finalizer(@finalizer_obj || self)
      end
    end
  end
end
