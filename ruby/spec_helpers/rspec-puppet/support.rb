# frozen_string_literal: true

require 'rspec-puppet/node_data'
require 'rspec-puppet/values'

module RSpec::Puppet
  # What every kind of example has: it turns the `let` hooks into a compile.
  module Support
    # `is_expected.to raise_error` hands the matcher a lambda as a value, which RSpec's own refuses.
    class RaiseError < RSpec::Matchers::BuiltIn::RaiseError
      def supports_value_expectations? = true
    end

    def self.certname = @certname ||= Bunraku::Native.setting('certname')

    def subject = -> { catalogue }
    def environment = 'rp_env'
    def class_name = self.class.top_level_description.downcase
    def ref(type, title) = RawString.new("#{type}['#{title}']")
    def sensitive(value) = Sensitive.new(value)
    def str_from_value(value) = Code.of(value)
    def param_str(values) = Code.attributes(values)
    def pre_cond = condition(:pre_condition)
    def post_cond = condition(:post_condition)
    def site_pp_str = Settings.main_code
    def raise_error(error = RaiseError::UndefinedValue, message = nil, &) = RaiseError.new(error, message, &)

    def nodename(kind)
      return node if let?(:node)

      %i[class define function].include?(kind) ? ::Puppet.settings.assigned[:certname] || Support.certname : class_name
    end

    def facts_hash(name)
      named = let?(:node) && RSpec.configuration.derive_node_facts_from_nodename
      NodeData.facts(name, environment.to_s, let?(:facts) ? facts : {}, named:)
    end

    def test_manifest(kind, options = {})
      given = (let?(:params) ? params : options[:params]) || {}
      case kind
      when :class then given == {} ? "include #{class_name}" : "class { '#{class_name}': #{param_str(given)} }"
      when :define then "#{class_name} { #{Code.title(title)}: #{param_str(given)} }"
      when :type_alias
        "$test = #{str_from_value(options[:test_value])}\nassert_type(#{self.class.top_level_description}, $test)"
      end
    end

    def load_catalogue(kind, exported = false, options = {})
      main = kind == :host ? Settings.host_code : site_pp_str
      code = [main, pre_cond, test_manifest(kind, options), post_cond].compact.join("\n")
      catalog = Bunraku::Specs::Compiles.catalog(compile_input(kind, code))
      catalog = catalog.exports if exported
      Coverage.add_filter(*(kind == :define ? [class_name, title] : [kind.name, class_name]))
      Coverage.add_from_catalog(catalog, (class_name.split('::').first unless kind == :host))
      catalog
    end

    private

    # Quicker than `respond_to?`, which asks RSpec's dynamic matchers too.
    def let?(name) = singleton_class.method_defined?(name)

    def condition(hook)
      given = public_send(hook) if let?(hook)
      given.is_a?(Array) ? given.compact.join("\n") : given
    end

    def compile_input(kind, code)
      name = -nodename(kind).to_s
      trusted = NodeData.trusted(name, over_default(:trusted_facts), over_default(:trusted_external_data))
      parameters = NodeData.copy(over_default(:node_params))
      Bunraku::Specs::Compiles::Input.new(code, name, Settings.setup_for(self), parameters, trusted, facts_hash(name),
                                          other_influences)
    end

    # Stubs and generated data change a catalog too. Within one group, they are taken to be the same.
    def other_influences
      [(self.class if Bunraku::Specs::Isolation.stubs?), (NodeData.copy(hiera_data) if let?(:hiera_data))]
    end

    def over_default(hook)
      default = RSpec.configuration.public_send(:"default_#{hook}")
      let?(hook) ? default.merge(public_send(hook)) : default
    end
  end
end
