# frozen_string_literal: true

require 'net/http'

module Puppet
  module HTTP
    # Gives a reply the form of Net::HTTP's.
    module ResponseConverter
      # Stands for the socket that a Net::HTTPResponse would read.
      module Received
        attr_accessor :body

        def read_body(buffer = nil)
          yield body if block_given? && body
          buffer ? buffer << body.to_s : body
        end
      end

      module_function

      def to_ruby_response(response)
        code = response.code.to_s
        kind = Net::HTTPResponse::CODE_TO_OBJ[code] || Net::HTTPResponse::CODE_CLASS_TO_OBJ[code[0]]
        (kind || Net::HTTPUnknownResponse).new('1.1', code, response.reason).extend(Received).tap do |converted|
          converted.body = response.body
          response.each_header { |name, value| converted[name] = value }
        end
      end
    end
  end
end
