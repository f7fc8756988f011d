# frozen_string_literal: true

require 'json'

module Puppet
  module Util
    # Ruby's JSON, behind the interface of MultiJson.
    module Json
      class ParseError < StandardError; end

      class << self
        def load(source, options = {})
          text = source.respond_to?(:read) ? source.read : source
          JSON.parse(text, options.transform_keys(symbolize_keys: :symbolize_names))
        rescue JSON::ParserError => e
          raise ParseError, e.message
        end

        def load_file(path, options = {}) = load(File.read(path, encoding: 'utf-8'), options)

        def load_file_if_valid(path, options = {})
          load_file(path, options)
        rescue ParseError, Errno::ENOENT
          nil
        end

        def dump(value, options = {})
          return value.to_json(options) unless options.is_a?(Hash) && options[:pretty]

          JSON.pretty_generate(value, options.except(:pretty))
        end
      end
    end
  end
end
