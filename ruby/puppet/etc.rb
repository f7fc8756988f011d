# frozen_string_literal: true

require 'etc'

module Puppet
  # Ruby's Etc, with strings in UTF-8. An entry also has `canonical_FIELD`, as the system gave it.
  module Etc
    class << self
      %i[getgrent getpwent getpwnam getgrnam getgrgid getpwuid].each do |name|
        define_method(name) { |*key| ::Etc.public_send(name, *key)&.then { |entry| in_utf8(entry) } }
      end

      %i[setgrent endgrent setpwent endpwent].each { |name| define_method(name) { ::Etc.public_send(name) } }

      def group = block_given? ? ::Etc.group { |entry| yield in_utf8(entry) } : getgrent

      private

      def in_utf8(entry)
        entry.to_h.each do |field, value|
          entry.define_singleton_method(:"canonical_#{field}") { value }
          entry[field] = value.is_a?(Array) ? value.map { |item| utf8(item) } : utf8(value)
        end
        entry
      end

      def utf8(value) = value.is_a?(String) ? Util::CharacterEncoding.override_encoding_to_utf_8(value).scrub : value
    end
  end
end
