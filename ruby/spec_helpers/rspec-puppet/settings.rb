# frozen_string_literal: true

module RSpec::Puppet
  # The settings that suites give to `RSpec.configure`, and what they mean for an example.
  module Settings
    NOWHERE = '/dev/null'

    DEFAULTS = {
      module_path: nil, manifest: nil, environmentpath: NOWHERE, basemodulepath: NOWHERE, vendormoduledir: nil,
      config: nil, confdir: NOWHERE, hiera_config: NOWHERE, strict_variables: false, platform: :posix,
      default_facts: {}, default_node_params: {}, default_trusted_facts: {}, default_trusted_external_data: {},
      derive_node_facts_from_nodename: true, disable_module_hiera: false, fixture_hiera_configs: {},
      use_fixture_spec_hiera: false, fallback_to_default_hiera: true
    }.freeze

    # Suites set these, and they change no catalog of Puppet 7 or later.
    WITHOUT_EFFECT = %i[
      adapter enable_pathname_stubbing facter_implementation manifest_dir ordering parser setup_fixtures
      stringify_facts template_dir trusted_node_data trusted_server_facts
    ].freeze

    # Puppet's own, which a `let` may override.
    OF_PUPPET = %i[basemodulepath config confdir hiera_config strict_variables vendormoduledir].freeze

    class << self
      # The arguments of Native.spec_configure. `example` is nil for one that compiles nothing.
      def setup_for(example)
        [example ? example.environment.to_s : 'rp_env', module_path, puppet_settings(example), hiera_configs]
      end

      def module_path
        return config.module_path.to_s if config.module_path

        (@module_path ||= {})[config.environmentpath] ||=
          beside_environments('modules').find { |path| File.directory?(path) } || Bunraku::Specs.module_path
      end

      def module_directories = module_path.split(':').map { |directory| File.expand_path(directory) }

      # The code of the main manifest.
      def main_code = (@main_code ||= {})[[config.manifest, config.environmentpath]] ||= read_code(manifest)

      # Without a manifest a host's catalog is empty, and would pass most examples.
      def host_code
        return main_code if config.manifest || !main_code.empty? || !Bunraku::Specs.control_repository?

        @host_code ||= read_code('manifests')
      end

      private

      def manifest = config.manifest&.to_s || beside_environments('manifests').find { |found| File.exist?(found) }

      def read_code(path)
        files = path && File.directory?(path) ? Dir.glob(File.join(path, '*.pp')) : [*path]
        files.select { |file| File.file?(file) }.map { |file| File.read(file, mode: 'r:bom|utf-8') }.join("\n")
      end

      def config = RSpec.configuration

      def beside_environments(name)
        (config.environmentpath.to_s.split(':') - [NOWHERE]).map { |directory| File.join(directory, 'fixtures', name) }
      end

      def puppet_settings(example)
        hooks = example.singleton_class
        given = OF_PUPPET.to_h { |name| [name, (example && hooks.method_defined?(name) ? example : config).send(name)] }
        given[:hiera_config] = 'hiera.yaml' if given[:hiera_config] == NOWHERE && bare_control_repository?
        @known ||= Bunraku::Native.setting_names.to_h { |name| [name.to_sym, true] }
        ::Puppet.settings.assigned.each { |name, value| given[name] = value if @known.key?(name) }
        given.compact.to_h { |name, value| [name.name, value.is_a?(Array) ? value.join(',') : value.to_s.dup] }
      end

      # Its data is the point of its specs, and the gem could not have run them without a module path.
      def bare_control_repository? = Bunraku::Specs.control_repository? && !config.module_path

      def hiera_configs
        chosen = config.fixture_hiera_configs
        return {} unless config.disable_module_hiera || config.use_fixture_spec_hiera || chosen.any?

        modules = module_directories.reverse.flat_map { |directory| Dir.glob("#{directory}/*/") }
        modules.to_h { |path| [File.basename(path), hiera_config_of(path, chosen)] }.compact
      end

      # Nil leaves the module its own, and an empty string leaves it none.
      def hiera_config_of(directory, chosen)
        name = File.basename(directory)
        return '' if config.disable_module_hiera
        return chosen[name] ? File.absolute_path(chosen[name], directory) : '' if chosen.key?(name)
        return unless config.use_fixture_spec_hiera

        hiera_config_among_specs(directory) || ('' unless config.fallback_to_default_hiera)
      end

      def hiera_config_among_specs(directory)
        (@among_specs ||= {}).fetch(directory) do
          found = Dir.glob('spec/**/hiera.yaml', base: directory).grep_v(%r{\Aspec/fixtures/(?:modules|work-dir)})
          @among_specs[directory] = found.first && File.join(directory, found.first)
        end
      end
    end

    DEFAULTS.each { |name, default| RSpec.configuration.add_setting(name, default: default.dup) }
    WITHOUT_EFFECT.each { |name| RSpec.configuration.add_setting(name) }
  end
end
