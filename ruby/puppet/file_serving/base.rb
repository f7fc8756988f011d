# frozen_string_literal: true

module Puppet
  module FileServing
    # A file on this machine, or one that a source names.
    class Base
      def self.indirection = self
      def self.absolute?(path) = Util.absolute_path?(path)

      attr_accessor :path, :relative_path, :source, :links

      def initialize(path, links: nil, relative_path: nil, source: nil)
        @path = path
        @links = links&.to_sym || :manage
        @relative_path = relative_path
        @source = source
      end

      def full_path = [nil, '', '.'].include?(relative_path) ? path : File.join(path, relative_path)
      def stat = links == :follow ? File.stat(full_path) : File.lstat(full_path)
      def exist? = File.exist?(full_path) || (links != :follow && File.symlink?(full_path))
      def to_data_hash = { 'path' => path, 'relative_path' => relative_path, 'links' => links.to_s }
    end
  end
end
