# frozen_string_literal: true

module Puppet
  # Backups, kept by their digest.
  module FileBucket
    Bunraku.autoloads(self, 'puppet/file_bucket', Dipper: 'dipper', File: 'file')

    class BucketError < RuntimeError; end
  end
end
