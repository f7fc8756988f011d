# frozen_string_literal: true

module Puppet
  # The program's settings. What Ruby assigns, only Ruby sees.
  class Settings
    include Enumerable

    SYMBOLIC = /\A(?:strict|storeconfigs_backend|name|\w+_terminus)\z/
    Setting = Struct.new(:name, :value)

    # The settings as another section of puppet.conf would have them. `own` is the text that the section gives.
    Section = Struct.new(:settings, :own) do
      def interpolate(name)
        text = own[name.to_s] or return settings[name]
        return text == 'true' if %w[true false].include?(text)

        text.gsub(/\$\{?(\w+)\}?/) { settings[Regexp.last_match(1)] }
      end
    end

    def initialize
      @assigned = {}
    end

    def [](name)
      @assigned.fetch(name.to_sym) do
        value = Bunraku::Native.setting(name.to_s)
        value.is_a?(String) && SYMBOLIC.match?(name) ? value.to_sym : value
      end
    end

    def []=(name, value)
      raise ArgumentError, "there is no setting named '#{name}'" unless include?(name)

      @assigned[name.to_sym] = value
    end

    def values(_environment, section)
      text = File.file?(self[:config]) ? File.read(self[:config]).scrub : ''
      lines = text[/^\s*\[#{section}\](.*?)(?=^\s*\[|\z)/m, 1].to_s
      Section.new(self, lines.scan(/^\s*(\w+)[ \t]*=[ \t]*["']?(.*?)["']?\s*$/).to_h)
    end

    def value(name, _environment = nil) = self[name]
    def keys = @keys ||= Bunraku::Native.setting_names.map(&:to_sym)
    def include?(name) = keys.include?(name.to_sym)
    alias valid? include?
    def setting(name) = (Setting.new(name.to_sym, self[name]) if include?(name))
    def each = block_given? ? keys.each { |name| yield name, setting(name) } : to_enum
    def each_key(&) = keys.each(&)
    def set_by_cli?(name) = Bunraku::Native.setting_flagged?(name.to_s)
    def set_by_config?(name) = Bunraku::Native.setting_given?(name.to_s)
    def app_defaults_initialized? = true
    def global_defaults_initialized? = true
    def inspect = '#<Puppet::Settings>'
  end
end
