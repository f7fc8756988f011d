# frozen_string_literal: true

%w[allow_value compile contain count run valid_type].each { |name| require "rspec-puppet/matchers/#{name}" }

module RSpec::Puppet
  # The matchers for a catalog.
  module ManifestMatchers
    extend RSpec::Matchers::DSL

    CONTAIN = /\A(?:contain|create)_(.+)\z/
    COUNT = /\Ahave_(.+)_resource_count\z/

    # "Apache::Vhost" for "apache__vhost".
    def self.type_named(name) = name.split('__').map(&:capitalize).join('::')
    def self.catalog_of(subject) = subject.is_a?(::Puppet::Resource::Catalog) ? subject : subject.call

    def compile = Compile.new
    def have_class_count(count) = Count.new('Class', count)
    def have_resource_count(count) = Count.new(nil, count)

    # A matcher for a type is defined on first use, which makes each later use quicker.
    def method_missing(name, ...)
      contained = name[CONTAIN, 1]
      counted = name[COUNT, 1]
      return super unless contained || counted

      type = ManifestMatchers.type_named(contained || counted)
      matcher = contained ? Contain : Count
      ManifestMatchers.define_method(name) { |argument = nil, *| matcher.new(type, argument) }
      __send__(name, ...)
    end

    def respond_to_missing?(name, include_private) = CONTAIN.match?(name) || COUNT.match?(name) || super

    matcher :include_class do |name|
      match do |subject|
        RSpec.deprecate('include_class()', replacement: 'contain_class()')
        ManifestMatchers.catalog_of(subject).classes.include?(name)
      end
      description { "include Class[#{name}]" }
      failure_message { "expected that the catalogue would #{description}" }
    end

    matcher :have_unique_values_for_all do |type, attribute|
      match do |subject|
        resources = ManifestMatchers.catalog_of(subject).resources.select { |one| one.type == type.capitalize }
        @repeated = resources.map { |one| one[attribute] }.tally.select { |_, count| count > 1 }.keys
        @repeated.empty?
      end
      description { "have unique attribute values for #{type.capitalize}[#{attribute}]" }
      failure_message { "expected that the catalogue would #{description}, but it repeats #{@repeated.inspect}" }
    end
  end

  module FunctionMatchers
    def run = Run.new
  end

  module TypeAliasMatchers
    def allow_values(*values) = AllowValue.new(values)
    alias allow_value allow_values
  end

  module TypeMatchers
    def be_valid_type = ValidType.new
  end
end
