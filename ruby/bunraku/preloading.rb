# frozen_string_literal: true

module Bunraku
  # What a fork server loads, so that its workers need not. It has no environment, so these files may ask the program
  # only about native types while they load.
  module Preloading
    CONSTANTS = %w[
      Bunraku::Calls Bunraku::Compilation Bunraku::CompilingCatalog Bunraku::FunctionFiles Bunraku::Lambda
      Bunraku::Template Bunraku::Values Bunraku::Types::Core Bunraku::Types::CoreFiles Bunraku::Types::Declarations
      Puppet::Error Puppet::Functions Puppet::LookupContext Puppet::Parser::Functions Puppet::Parser::Scope
      Puppet::Parser::Resource Puppet::Resource Puppet::Settings Puppet::Util::Log Puppet::Util::Package
      Puppet::Type Puppet::Parameter::Boolean Puppet::Parameter::Path Puppet::Property::Ensure Puppet::Provider
      Puppet::Resource::Type Puppet::Pops::Evaluator Puppet::Util::ConstantInflector
      Puppet::Provider::Command Puppet::Util::Checksums Puppet::Util::Execution Puppet::Util::SymbolicFileMode
    ].freeze

    def self.run
      CONSTANTS.each { |name| Object.const_get(name) }
    end
  end
end
