# frozen_string_literal: true

module Bunraku
  # Paths that modules require, whose contents are here a part of another file.
  module Libraries::MergedFiles
    HOMES = {
      %r{\Apuppet/http/(?:errors|response_net_http)} => 'puppet/http',
      %r{\Apuppet/ssl/(?:error|verifier)} => 'puppet/ssl',
      %r{\Apuppet/ssl/openssl_loader} => 'puppet/ssl/base',
      %r{\Apuppet/network/http\.} => 'puppet/network',
      %r{\Apuppet/(?:runtime|context/trusted_information)} => 'puppet/context',
      %r{\Apuppet/settings/errors} => 'puppet/settings',
      %r{\Apuppet/util/package/version/range/} => 'puppet/util/package/version/range',
      %r{\Apuppet/pops/patterns} => 'puppet/pops/utils',
      %r{\Apuppet/pops/time/time} => 'puppet/pops/time',
      %r{\Apuppet/pops/lookup/(?:context|invocation)} => 'puppet/pops/lookup',
      %r{\Apuppet/pops/types/(?:types|p_\w+_type)\.} => 'puppet/pops/types',
      %r{\Apuppet/pops/types/(?:string_converter|type_(?:asserter|formatter|mismatch_describer))} =>
        'puppet/pops/types/type_calculator',
      %r{\Apuppet/loaders} => 'puppet/pops/loaders',
      %r{\Asemantic_puppet/version} => 'semantic_puppet'
    }.freeze

    def self.find(file) = HOMES.find { |pattern, _| pattern.match?(file) }&.then { |_, home| "#{ROOT}/#{home}.rb" }
  end
end
