# frozen_string_literal: true

# Makes the API answer as the specs of types, providers and facts expect, which have no run and no node around them.

require 'bunraku/agent/graph'
require 'bunraku/types/native_type'
require 'bunraku/types/registry'
require 'puppet/test/test_helper'

%w[
  missing_api missing_api_tracker missing_api_summary broken_providers core_resources facts features filled_catalog logs
].each { |part| require_relative part }

# Specs mock File and Dir for their own code. Whatever finds and loads code gets their methods as they are now.
[File, Dir].each do |original|
  unmocked = Module.new
  original.singleton_methods.each do |name|
    method = original.method(name)
    unmocked.define_singleton_method(name) { |*given, **options, &block| method.call(*given, **options, &block) }
  end
  [Bunraku::Bytecode, Bunraku::Libraries, Bunraku::Specs::Facts, Bunraku::Types::BrokenProvider,
   Bunraku::Types::NativeTypeMethods, Bunraku::Types::Providers, Bunraku::Types::Registry]
    .each { |owner| owner.const_set(original.name, unmocked) }
end

Bunraku.autoloads(Puppet::Parser, 'bunraku/specs', Compiler: 'compiler')
Bunraku::Specs::MissingAPITracker.install
require_relative 'support_files'
Object.include(Bunraku::Specs::SupportFiles)
