# frozen_string_literal: true

# The glue between the program and the API in `Puppet`. `Bunraku::Native` holds the program's callbacks.
module Bunraku
  ROOT = __dir__

  # Declares constants of `owner` that load, on first use, from files in `directory` of this tree.
  def self.autoloads(owner, directory, files)
    prefix = directory == '.' ? ROOT : "#{ROOT}/#{directory}"
    files.each { |name, file| owner.autoload(name, "#{prefix}/#{file}.rb") }
  end

  # The last step of booting. A fork server, which has no environment, leaves it to each worker.
  def self.follow_profile
    return unless defined?(Native.release)

    require_relative 'bunraku/older_ruby' if !respond_to?(:=~) && Native.puppet_version.start_with?('7.')
    Libraries.adapt('uri') if defined?(URI::RFC2396_Parser)
    return unless Native.release.first == 'openvox'

    # Only OpenVox has these, and modules tell it by that.
    Puppet.const_set(:IMPLEMENTATION, 'openvox')
    Puppet.define_singleton_method(:implementation) { Puppet::IMPLEMENTATION }
  end

  # Marks a class whose instances cross to the program as native values. They define `native_form`: see Values.
  module Crossing; end

  # The Ruby files of the environment's modules.
  module Modules
    def self.lib_dirs = @lib_dirs ||= Native.library_directories.freeze
    def self.forget = @lib_dirs = nil

    # The first file at this path below a module's lib directory, or nil.
    def self.find(path) = Native.find_library(path)
  end

  autoloads(self, 'bunraku', UnresolvedFacts: 'unresolved_facts')
  autoloads(self, 'bunraku', Agent: 'agent', CustomFacts: 'custom_facts', Types: 'types')
  autoloads(self, 'bunraku', PluginSurvey: 'plugin_survey', Specs: 'specs')
  autoloads(
    self, 'bunraku',
    HiddenKey: 'hidden_key', NetHTTPTransport: 'net_http_transport', Preloading: 'preloading',
    SiteLibraries: 'site_libraries', StoreTransfer: 'store_transfer', Transfer: 'transfer', Trust: 'trust',
    URIEscaping: 'uri_escaping'
  )
  autoloads(
    self, 'bunraku',
    Calls: 'calls', Compilation: 'compilation', CompilingCatalog: 'compiling_catalog', Failures: 'failures',
    FunctionFiles: 'function_files', Lambda: 'lambda', Template: 'template', Values: 'values'
  )
end

require_relative 'bunraku/libraries'
require_relative 'bunraku/mapped_paths' if Bunraku::Native.paths_mapped? || Bunraku::Native.inputs_logged?

# Ruby shares these with the program, which does not wait for its buffers.
$stdout.sync = true
