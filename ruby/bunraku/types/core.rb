# frozen_string_literal: true

require_relative 'face'

module Bunraku
  module Types
    # Ruby classes for the native types, made from their schemas when a module first asks for one.
    module Core
      # The parent of Puppet::Type::File::Mode, from which modules derive attributes of their own.
      class FileMode < Puppet::Property
        include Puppet::Util::SymbolicFileMode

        def unsafe_munge(mode) = normalize_symbolic_mode(mode)
        def unsafe_unmunge(mode) = mode && display_mode(mode)

        def unsafe_validate(mode)
          return if mode.is_a?(String) && valid_symbolic_mode?(mode)

          raise ArgumentError, "a mode is a string such as '0644' or 'u=rw,go=r', not #{mode.inspect}"
        end
      end

      class << self
        def names = @names ||= Native.core_type_names + ['component']
        def type?(name) = names.include?(name)

        def define(name)
          schema = Native.core_schema(name) || { 'properties' => [], 'parameters' => ['name'], 'keys' => [] }
          Puppet::Type.newtype(name) do
            extend FaceType
            include name == 'component' ? ComponentFace : Face
            @isomorphic = schema['isomorphic']
            schema['properties'].each { |it| newproperty(it, parent: (FileMode if name == 'file' && it == 'mode')) }
            schema['parameters'].each { |it| newparam(it, namevar: schema['keys'].include?(it)) }
          end
        end

        # Classes and defined resources are all of the type `component`.
        def face_of(link, type, title)
          face_type = (@face_types ||= {})[type] ||= Puppet::Type.type(type?(type.downcase) ? type : :component)
          face_type.allocate.tap { |face| face.show(link, type, title) }
        end
      end
    end
  end
end
