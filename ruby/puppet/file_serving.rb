# frozen_string_literal: true

module Puppet
  # Files named as the `source` of a file resource is: by path, or by a file:, puppet: or http(s): URL.
  module FileServing
    Bunraku.autoloads(self, 'puppet/file_serving',
                      Base: 'base', Content: 'content', Fileset: 'fileset', Metadata: 'metadata')
  end
end
