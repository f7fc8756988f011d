# frozen_string_literal: true

module Puppet
  module Util
    # Each gives a copy, which is unchanged if it cannot be made UTF-8.
    module CharacterEncoding
      class << self
        def convert_to_utf_8(string)
          string.encoding == Encoding::BINARY ? override_encoding_to_utf_8(string) : string.encode(Encoding::UTF_8)
        rescue EncodingError
          string.dup
        end

        def override_encoding_to_utf_8(string)
          string.dup.force_encoding(Encoding::UTF_8).then { |utf8| utf8.valid_encoding? ? utf8 : string.dup }
        end
      end
    end
  end
end
