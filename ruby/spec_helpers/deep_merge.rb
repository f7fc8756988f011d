# frozen_string_literal: true

# The PDK's spec_helper.rb merges its default facts with this gem. Where it is not installed, plain merges work still.
begin
  require 'deep_merge/core'
  require 'deep_merge/deep_merge_hash'
rescue LoadError
  class Hash
    def deep_merge!(other, options = {}) = merge_at_depth(other, options) { |_own, theirs| theirs }

    # As in the gem, this too changes the receiver.
    def deep_merge(other, options = {}) = merge_at_depth(other, options) { |own, _theirs| own }

    protected

    def merge_at_depth(other, options, &choose)
      raise ArgumentError, "deep_merge's options need that gem (the package ruby-deep-merge)" unless options.empty?

      merge!(other || {}) do |_, own, theirs|
        next own.dup.merge_at_depth(theirs, options, &choose) if own.is_a?(Hash) && theirs.is_a?(Hash)
        next own | theirs if own.is_a?(Array) && theirs.is_a?(Array)
        next own if theirs.nil?

        own ? choose.call(own, theirs) : theirs
      end
    end
  end
end
