# frozen_string_literal: true

module Puppet
  module FileServing
    # A source's description.
    class Metadata < Base
      class << self
        def from_data_hash(data) = new(data['path'], data)

        # Nil if there is no such file.
        def find(source, options = {})
          kind = options[:checksum_type]&.to_s || Puppet[:digest_algorithm]
          given = { 'links' => options[:links], 'checksum' => { 'type' => kind } }
          path = source.to_s.start_with?('file:') ? Util.uri_to_path(URI(source.to_s)) : source.to_s
          local = new(path, given)
          return local.exist? ? local.collect(options[:source_permissions]) : nil if absolute?(path)

          content = Content.find(source)&.content or return
          given['checksum']['value'] = "{#{kind}}#{Util::Checksums.public_send(kind, content)}"
          new(path, given.merge('type' => 'file')).tap(&:use_defaults)
        end
      end

      attr_accessor :checksum_type, :content_uri
      attr_reader :owner, :group, :mode, :ftype, :destination, :checksum

      def initialize(path, data = {})
        super(path, links: data['links'], relative_path: data['relative_path'], source: data['source'])
        @owner, @group, @mode, @ftype, @destination = data.values_at('owner', 'group', 'mode', 'type', 'destination')
        @checksum_type = data.dig('checksum', 'type') || Puppet[:digest_algorithm]
        @checksum = data.dig('checksum', 'value')
        @content_uri = data['content_uri']
      end

      def collect(source_permissions = nil)
        status = stat
        @owner = status.uid
        @group = status.gid
        @mode = status.mode & 0o7777
        use_defaults if [nil, 'ignore'].include?(source_permissions&.to_s)
        @ftype = status.ftype
        @destination = File.readlink(full_path) if status.symlink?
        @checksum_type = 'ctime' if status.directory?
        sum = Util::Checksums.public_send("#{checksum_type}_file", full_path) if File.exist?(full_path)
        @checksum = sum && "{#{checksum_type}}#{sum}"
        self
      end

      def use_defaults
        @owner = Process.euid
        @group = Process.egid
        @mode = Util::DEFAULT_POSIX_MODE
      end

      def to_data_hash
        super.merge('owner' => owner, 'group' => group, 'mode' => mode, 'type' => ftype, 'destination' => destination,
                    'checksum' => { 'type' => checksum_type, 'value' => checksum })
      end
    end
  end
end
