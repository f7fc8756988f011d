# frozen_string_literal: true

module Puppet
  module FileBucket
    # The bucket in the directory `Path`, or else the server's.
    class Dipper
      attr_accessor :name

      def initialize(options = {})
        @directory = options[:Path]&.to_s
        return if @directory || [nil, Puppet[:server]].include?(options[:Server])

        raise Error, "Ruby code can use only the filebucket of #{Puppet[:server]}, not that of #{options[:Server]}"
      end

      def local? = !@directory.nil?
      def getfile(digest) = Bunraku::Native.bucket_read(@directory, digest)
      def get_bucket_file(digest) = File.new(getfile(digest))

      def backup(path)
        raise ArgumentError, "File #{path} does not exist" unless ::File.exist?(path)

        Bunraku::Native.bucket_store(@directory, path.to_s)
      end

      # Gives the digest, or nil if the file was as wanted already.
      def restore(path, digest)
        before = Util::Checksums.public_send("#{Puppet[:digest_algorithm]}_file", path) if ::File.exist?(path)
        return if before == digest

        Bunraku::Native.bucket_restore(@directory, path.to_s, digest)
        digest
      end

      def diff(old_digest, new_digest, old_path, new_path)
        Bunraku::Native.bucket_diff(@directory, old_digest || old_path.to_s, new_digest || new_path.to_s)
      end

      def list(from, to)
        period = (from && Time.parse(from).to_i)..(to && Time.parse(to).to_i)
        items = Bunraku::Native.bucket_list(@directory).select { |_, time, _| period.cover?(time) }
        items.map { |digest, time, path| "#{digest} #{Time.at(time).strftime('%F %T')} #{path}\n" }.join
      end
    end
  end
end
