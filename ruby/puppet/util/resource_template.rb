# frozen_string_literal: true

module Puppet
  module Util
    # An ERB file that sees a resource's parameters as instance variables.
    class ResourceTemplate
      def initialize(file, resource)
        raise ArgumentError, "the template #{file} does not exist" unless File.exist?(file)

        @file = file
        @resource = resource
      end

      def evaluate
        source = File.read(@file, encoding: 'utf-8')
        @resource.to_hash.each { |name, value| instance_variable_set(:"@#{name}", value) }
        Util.create_erb(source).result(binding)
      end
    end
  end
end
