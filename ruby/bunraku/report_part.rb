# frozen_string_literal: true

require 'time'

module Bunraku
  # A report, or a part of one. Each field of its data form is an instance variable with accessors.
  module ReportPart
    # The class's side.
    module Declaration
      attr_reader :field_names

      def fields(*names)
        @field_names = names.map(&:to_s)
        attr_accessor(*names)
      end

      def from_data_hash(data) = allocate.tap { |part| part.initialize_from_hash(data) }
    end

    def self.included(part) = part.extend(Declaration)

    def self.data_of(value)
      case value
      when ReportPart then value.to_data_hash
      when Time then value.iso8601(9)
      when Symbol then value.to_s
      when Hash then value.transform_values { |item| data_of(item) }
      when Enumerable then value.map { |item| data_of(item) }
      else value
      end
    end

    def initialize_from_hash(data)
      @keys = data.keys
      self.class.field_names.each { |name| instance_variable_set(:"@#{name}", data[name]) }
      @time = Time.parse(@time) if @time.is_a?(String)
    end

    def to_data_hash
      names = @keys ? @keys & self.class.field_names : self.class.field_names
      names.to_h { |name| [name, ReportPart.data_of(instance_variable_get(:"@#{name}"))] }
    end

    def to_json(*options) = to_data_hash.to_json(*options)
    def to_pson(*options) = to_json(*options)
    def to_yaml = to_data_hash.to_yaml

    def render(format = :json)
      raise Puppet::Error, "a report cannot be rendered as #{format}" unless %w[json pson yaml].include?(format.to_s)

      send(:"to_#{format}")
    end
  end
end
