# frozen_string_literal: true

require 'json'

# Puppet's old name for JSON. A document must be an array or an object.
module PSON
  PSONError = JSON::JSONError
  ParserError = JSON::ParserError
  NestingError = JSON::NestingError
  GeneratorError = JSON::GeneratorError

  module_function

  def parse(text, options = {})
    value = JSON.parse(text, { max_nesting: 19 }.merge(options))
    raise ParserError, 'a PSON document must be an array or an object' unless value.is_a?(Array) || value.is_a?(Hash)

    value
  end

  def load(source) = parse(source.respond_to?(:read) ? source.read : source, max_nesting: false, allow_nan: true)
  def generate(value) = JSON.generate(value)
  def pretty_generate(value) = JSON.pretty_generate(value)
  def dump(value) = JSON.generate(value, max_nesting: false, allow_nan: true)
end

# Like `to_json`.
class Object
  def to_pson(...) = to_json(...)
end
