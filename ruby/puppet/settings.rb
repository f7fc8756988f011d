# frozen_string_literal: true

module Puppet
  # The program's settings. What Ruby assigns, only Ruby sees.
  class Settings
    include Enumerable

    Bunraku.autoloads(self, 'puppet/settings', BaseSetting: 'base_setting', EnvironmentConf: 'environment_conf')

    class SettingsError < Puppet::Error; end
    class ValidationError < SettingsError; end
    class InterpolationError < SettingsError; end
    class ParseError < SettingsError; include ExternalFileError; end

    ALLOWED_SECTION_NAMES = %w[main server master agent user].freeze
    SYMBOLIC = /\A(?:strict|storeconfigs_backend|name|certificate_revocation|\w+_terminus)\z/

    # The settings as another section of puppet.conf would have them.
    ChainedValues = Struct.new(:settings, :section) do
      def interpolate(name) = settings.value_in(section, name)
      alias_method :lookup, :interpolate
      def print(name) = interpolate(name).then { |value| value.is_a?(Array) ? value.join(',') : value }
    end

    attr_reader :assigned

    def initialize
      @assigned = {}
      @defined = {}
    end

    def [](name) = value_in(nil, name)

    def []=(name, value)
      raise ArgumentError, "there is no setting named '#{name}'" unless include?(name)

      @assigned[name.to_sym] = value
      @defined.dig(name.to_sym, :hook)&.call(value)
    end

    def value(name, _environment = nil, bypass_interpolation = false)
      return self[name] unless bypass_interpolation

      @assigned.fetch(name.to_sym) { configured(name) || setting(name)&.default }
    end
    alias value_sym value

    def value_in(section, name)
      return expanded(@assigned[name.to_sym]) if @assigned.key?(name.to_sym)
      return defined_value(name.to_sym) if @defined.key?(name.to_sym)

      value = native_value(section, name.to_s)
      value.is_a?(String) && SYMBOLIC.match?(name) ? value.to_sym : value
    end

    def values(_environment, section) = ChainedValues.new(self, section)
    def patch_value(name, value, _source) = self[name] = value
    def override_default(name, value) = (self[name] = value unless set_by_config?(name))

    # Settings of a module's own, which puppet.conf may give.
    def define_settings(section, definitions)
      definitions.each do |name, definition|
        raise ArgumentError, "the setting #{name} is already defined" if include?(name)

        @defined[name.to_sym] = definition.merge(section: section.to_sym)
      end
    end

    def keys = (@keys ||= Bunraku::Native.setting_names.map(&:to_sym)) + @defined.keys
    def include?(name) = keys.include?(name.to_sym)
    alias valid? include?
    def setting(name) = (BaseSetting.new(self, name.to_sym, @defined[name.to_sym]) if include?(name))
    def each = block_given? ? keys.each { |name| yield name, setting(name) } : to_enum
    alias each_pair each
    def each_key(&) = keys.each(&)
    def eachsection(&) = map { |_, setting| setting.section }.uniq.each(&)
    def persection(section) = map(&:last).select { |setting| setting.section == section.to_sym }
    def boolean?(name) = setting(name)&.type == :boolean
    def description(name) = setting(name)&.desc

    def stringify_settings(section, names = :all)
      (names == :all ? keys : [*names]).to_h { |name| [name.to_sym, values(nil, section).print(name)] }
    end

    def set_by_cli?(name) = Bunraku::Native.setting_flagged?(name.to_s)
    def set_by_cli(name) = (self[name] if set_by_cli?(name))
    def set_by_config?(name, *) = @assigned.key?(name.to_sym) || Bunraku::Native.setting_given?(name.to_s)
    def set_in_section(name, section) = Bunraku::Native.ini_entries(self[:config]).dig(section.to_s, name.to_s)
    def set_in_section?(name, section) = !set_in_section(name, section).nil?
    def preferred_run_mode = Puppet.run_mode.name
    def which_configuration_file = self[:config]
    def clear = @assigned.clear

    # The program has read its configuration, and makes each directory when it needs it.
    def use(*) = nil
    def reuse = nil
    def flush_cache = nil
    def app_defaults_initialized? = true
    def global_defaults_initialized? = true
    def inspect = '#<Puppet::Settings>'

    private

    # What Ruby has assigned counts in the settings that are made from it, as confdir does in ssldir.
    def native_value(section, name)
      strings = @assigned.select { |other, value| value.is_a?(String) && !@defined.key?(other) }.transform_keys(&:to_s)
      return Bunraku::Native.setting(name) if section.nil? && strings.empty?

      section = ALLOWED_SECTION_NAMES.include?(section.to_s) ? section.to_s : 'main' if section
      Bunraku::Native.varied_setting(name, section, strings)
    end

    def configured(name) = set_in_section(name, preferred_run_mode) || set_in_section(name, :main)

    def defined_value(name)
      value = expanded(configured(name) || @defined[name][:default])
      case @defined[name][:type]
      when :boolean then [true, 'true'].include?(value)
      when :integer, :port then value && Integer(value)
      when :array then value.is_a?(String) ? value.split(/\s*,\s*/) : value
      else value
      end
    end

    def expanded(value)
      return value unless value.is_a?(String)

      value.gsub(/\$(?:(\w+)|\{(\w+)\})/) do
        name = Regexp.last_match.captures.compact.first
        include?(name) ? self[name] : raise(InterpolationError, "there is no setting $#{name}")
      end
    end
  end
end
