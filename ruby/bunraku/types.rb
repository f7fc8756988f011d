# frozen_string_literal: true

module Bunraku
  # What lies behind Puppet::Type. Nothing here is declared inside that class, where every constant is a type's.
  module Types
    Bunraku.autoloads(
      self, 'bunraku/types',
      BrokenProvider: 'broken_provider', Core: 'core', CoreFiles: 'core_files', NativeProvider: 'native_provider',
      Display: 'display', LateAttributes: 'late_attributes', LateHash: 'late_hash',
      Declarations: 'declarations', Subclassing: 'subclassing'
    )

    class << self
      # What the compiler needs to know of the type that the file at `path` defines, or nil if it does not.
      def schema(name, path)
        require path
        type = Puppet::Type.loaded_type(name.to_sym) or return
        type.load_providers
        { 'type' => type, 'properties' => type.properties.map { |property| property.name.to_s },
          'parameters' => type.parameters.map(&:to_s), 'keys' => type.key_attributes.map(&:to_s),
          'isomorphic' => type.isomorphic? ? true : false, 'whole_title' => type.title_is_key?,
          'own_title' => type.instance_method(:title).owner != Puppet::Type }
      end

      # Whether a type has an attribute once its providers are loaded, whose files may add some.
      def accepts?(name, attribute)
        type = Puppet::Type.type(name) or return false
        type.load_providers
        type.validattr?(attribute)
      end

      # What `describe` prints.
      def docs(name)
        type = Puppet::Type.type(name)
        attributes = type.properties.map(&:name) + type.parameters
        { 'text' => type.doc.to_s,
          'attributes' => attributes.to_h { |attribute| [attribute.to_s, type.attrclass(attribute).doc.to_s] },
          'providers' => type.providers.to_h { |provider| [provider.to_s, type.provider(provider).doc.to_s] } }
      end

      # The attributes that a title implies, by name.
      def parse_title(type, title)
        return { type.key_attributes.first => title.to_s } if type.title_is_key?

        patterns = type.title_patterns or return { name: title.to_s }
        patterns.each do |pattern, fields|
          match = pattern.match(title.to_s) or next
          return fields.zip(match.captures).to_h { |(name, convert), text| [name, convert ? convert.call(text) : text] }
        end
        raise Puppet::Error, "No set of title patterns matched the title \"#{title}\"."
      end

      def title_attributes(type, title) = plain(parse_title(type, title))

      # A value as the program keeps it: symbols become text, and resources their references.
      def plain(value)
        case value
        when nil, String, Numeric, true, false then value
        when Symbol, Puppet::Type, Puppet::Resource then value.to_s
        when Array then value.map { |item| plain(item) }
        when Hash then value.to_h { |key, item| [plain(key), plain(item)] }
        when Regexp, Crossing then value
        else value.to_s
        end
      end
    end
  end
end
