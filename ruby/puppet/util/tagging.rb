# frozen_string_literal: true

module Puppet
  module Util
    # Tags, kept in lower case. A qualified one brings its parts along.
    module Tagging
      attr_writer :tag_names

      def tag(*names)
        names.flatten.compact.each do |name|
          raise ParseError, "'#{name}' cannot be a tag" unless valid_tag?(name.to_s)

          tag_if_valid(name.to_s)
        end
      end

      def tag_if_valid(name)
        @tag_names = tag_names | [name.downcase, *name.downcase.split('::')] if name.is_a?(String) && valid_tag?(name)
      end

      def valid_tag?(name) = name.valid_encoding? && name.match?(/\A[[:word:]][[:word:]:.-]*\z/)
      def tag_names = @tag_names || []
      def tags = TagSet.new(tag_names)
      def tagged?(*names) = raw_tagged?(names.map { |name| name.to_s.downcase })
      def raw_tagged?(names) = tag_names.intersect?(names)

      def merge_into(set) = set.merge(tag_names)

      def set_tags(other)
        @tag_names = other.tags.to_a
      end

      def merge_tags_from(other)
        @tag_names = tag_names | (other.respond_to?(:tag_names) ? other.tag_names : other.tags.to_a)
      end

      def tags=(names)
        @tag_names = nil
        tag(names.is_a?(String) ? names.strip.split(/\s*,\s*/) : names.to_a)
      end
    end
  end
end
