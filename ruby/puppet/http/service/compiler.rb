# frozen_string_literal: true

module Puppet
  module HTTP
    # Nodes, facts and the filebucket.
    class Service::Compiler < Service
      def get_node(name, environment:, **params)
        reply = ask(:get, "/node/#{name}", environment:, **params)
        [reply, Node.from_data_hash(data_in(reply))]
      end

      def get_facts(name, environment:)
        reply = ask(:get, "/facts/#{name}", environment:)
        [reply, Node::Facts.from_data_hash(data_in(reply))]
      end

      def put_facts(name, environment:, facts:) = send_json(:put, "/facts/#{name}", facts.to_data_hash, environment:)

      def get_filebucket_file(path, environment:, **params)
        reply = ask(:get, "/file_bucket_file/#{path}", headers: BYTES, environment:, **params)
        [reply, FileBucket::File.new(reply.body)]
      end

      def put_filebucket_file(path, body:, environment:)
        headers = BYTES.merge('Content-Type' => BYTES['Accept'])
        ask(:put, "/file_bucket_file/#{path}", body, headers:, environment:)
      end

      def head_filebucket_file(path, environment:, bucket_path: nil)
        ask(:head, "/file_bucket_file/#{path}", headers: BYTES, environment:, bucket_path:)
      end
    end
  end
end
