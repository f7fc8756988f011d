# frozen_string_literal: true

module Puppet
  module HTTP
    # The server's mounts. A path starts with a slash and the mount's name.
    class Service::FileServer < Service
      def get_file_metadata(path:, environment:, **options)
        reply = ask(:get, route('file_metadata', path), environment:, **metadata_defaults, **options)
        [reply, FileServing::Metadata.from_data_hash(data_in(reply))]
      end

      def get_file_metadatas(environment:, path: nil, **options)
        reply = ask(:get, route('file_metadatas', path), environment:, recurse: false, **metadata_defaults, **options)
        [reply, data_in(reply).map { |data| FileServing::Metadata.from_data_hash(data) }]
      end

      def get_file_content(path:, environment:, &sink)
        ask(:get, route('file_content', path), headers: BYTES, environment:) { |reply| reply.read_body(&sink) }
      end

      def get_static_file_content(path:, environment:, code_id:, &sink)
        ask(:get, route('static_file_content', path), headers: BYTES, environment:, code_id:) do |reply|
          reply.read_body(&sink)
        end
      end

      private

      def metadata_defaults = { links: :manage, checksum_type: Puppet[:digest_algorithm], source_permissions: :ignore }

      def route(name, path)
        path.to_s.start_with?('/') ? "/#{name}#{path}" : raise(ArgumentError, 'Path must start with a slash')
      end
    end
  end
end
