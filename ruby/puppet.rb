# frozen_string_literal: true

# Our implementation of the API that Puppet gives to modules. This file is read when Ruby boots, so it holds little
# but autoloads: each part is a file at the path by which modules require it.

require_relative 'bunraku/bytecode'
require_relative 'bunraku'

# The root of the API.
module Puppet
  Bunraku.autoloads(
    self, 'puppet',
    Error: 'error', ParseError: 'error', DevError: 'error', ResourceError: 'error', ExecutionFailure: 'error',
    ExternalFileError: 'error', ParseErrorWithIssue: 'error', PreformattedError: 'error', MissingCommand: 'error',
    DataBinding: 'error', Context: 'context', DataTypes: 'datatypes', FileSystem: 'file_system', Functions: 'functions',
    LookupContext: 'pops/lookup', Module: 'module', Node: 'node', Parser: 'parser', Pops: 'pops',
    Resource: 'resource', Settings: 'settings', Util: 'util'
  )

  Bunraku.autoloads(
    self, 'puppet',
    Etc: 'etc', FileBucket: 'file_bucket', HTTP: 'http', InfoService: 'info_service', LockError: 'error',
    Network: 'network', SSL: 'ssl', X509: 'x509'
  )

  # The agent's side.
  Bunraku.autoloads(
    self, 'puppet',
    Type: 'type', Parameter: 'parameter', Property: 'property', Provider: 'provider', ResourceApi: 'resource_api',
    Coercion: 'coercion', Confiner: 'confiner', FileServing: 'file_serving', Reports: 'reports',
    Transaction: 'transaction', PUPPETVERSION: 'version', Application: 'application', Confine: 'confine',
    ConfineCollection: 'confine_collection', Relationship: 'relationship', SELFileContext: 'type/file/selcontext'
  )

  extend Util::Logging

  class << self
    def version = Bunraku::Native.puppet_version
    def minor_version = version[/\A\d+\.\d+/]
    def settings = @settings ||= Settings.new
    def [](name) = settings[name]
    def run_mode = Util::RunMode.new(Bunraku::Native.run_mode.to_sym)
    def features = @features ||= Util::Feature.standard
    def runtime = @runtime ||= Context::Runtime.new
    def lookup(...) = Context.lookup(...)
    def override(...) = Context.override(...)
    def push_context(...) = Context.push(...)
    def pop_context = Context.pop

    # The program has done all that these do before any Ruby runs.
    def base_context(_settings) = {}
    def initialize_settings(*) = nil
    def initialize_facts = nil

    def []=(name, value)
      settings[name] = value
    end
  end
end

Bunraku.autoloads(Object, '.', Facter: 'facter', SemanticPuppet: 'semantic_puppet', PSON: 'puppet/external/pson')

# Messages are not translated.
def _(message) = message
alias N_ _
def n_(singular, plural, count) = count == 1 ? singular : plural
