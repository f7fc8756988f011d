# frozen_string_literal: true

module Puppet
  # Helpers. Modules call them on this module, or include it.
  module Util
    Bunraku.autoloads(
      self, 'puppet/util',
      Errors: 'errors', Feature: 'feature', Json: 'json', Log: 'log', Logging: 'logging', Package: 'package',
      Platform: 'platform', RunMode: 'run_mode', Warnings: 'warnings', Yaml: 'yaml'
    )

    # The agent's side.
    Bunraku.autoloads(
      self, 'puppet/util',
      Checksums: 'checksums', Diff: 'diff', Docs: 'docs', Execution: 'execution', FileParsing: 'fileparsing',
      FileType: 'filetype', IniConfig: 'inifile', POSIX: 'posix', SUIDManager: 'suidmanager',
      SymbolicFileMode: 'symbolic_file_mode', TagSet: 'tag_set', Tagging: 'tagging'
    )

    Bunraku.autoloads(
      self, 'puppet/util',
      Autoload: 'autoload', CharacterEncoding: 'character_encoding', Colors: 'colors', HttpProxy: 'http_proxy',
      ConstantInflector: 'constant_inflector', JsonLockfile: 'json_lockfile', Lockfile: 'lockfile', Pidlock: 'pidlock',
      Profiler: 'profiler', PsychSupport: 'psych_support', RetryAction: 'retry_action', RpmCompare: 'rpm_compare',
      SELinux: 'selinux', Storage: 'storage', WatchedFile: 'watched_file', ClassGen: 'classgen',
      Metric: 'metric', NetworkDevice: 'network_device', Windows: 'windows',
      InstanceLoader: 'instance_loader', ResourceTemplate: 'resource_template'
    )

    DEFAULT_POSIX_MODE = 0o644
    ABSOLUTE_WINDOWS_PATH = %r{\A(?:[A-Za-z]:[\\/]|[\\/]{2}[^\\/]+[\\/][^\\/]+)}

    def self.withumask(mask)
      previous = File.umask(mask)
      yield
    ensure
      File.umask(previous) if previous
    end

    def self.uid(user) = POSIX.uid(user)
    def self.gid(group) = POSIX.gid(group)
    def self.pretty_backtrace(backtrace = caller, *) = backtrace.join("\n")
    def self.logmethods(owner, *) = owner.include(Logging)

    module_function

    def absolute_path?(path, platform = nil)
      platform ||= :windows if Platform.windows?
      platform == :windows ? ABSOLUTE_WINDOWS_PATH.match?(path.to_s) : path.to_s.start_with?('/')
    end

    def which(program)
      program = program.to_s
      directories = absolute_path?(program) ? ['/'] : ENV.fetch('PATH', '').split(':')
      candidates = directories.map { |directory| File.expand_path(program, directory) }
      candidates.find { |path| File.file?(path) && File.executable?(path) }
    end

    def withenv(variables, _mode = nil)
      saved = ENV.to_hash
      variables.each { |name, value| ENV[name.to_s] = value&.to_s }
      yield
    ensure
      ENV.replace(saved)
    end

    def get_env(name, _mode = nil) = ENV.fetch(name, nil)
    def set_env(name, value = nil, _mode = nil) = ENV.store(name, value)
    def get_environment(_mode = nil) = ENV.to_hash
    def clear_environment(_mode = nil) = ENV.clear
    def merge_environment(variables, _mode = nil) = variables.each { |name, value| ENV[name.to_s] = value }
    def default_env = :posix

    # The mode is that of a new file; an old one keeps its own. The new file is always staged beside the old.
    def replace_file(path, mode, validate_callback: nil, **, &writer)
      mode = File.exist?(path) ? nil : mode || DEFAULT_POSIX_MODE
      mode = Bunraku::Native.apply_file_mode(mode, 0, false) if mode.is_a?(String)
      FileSystem.replace_file(path, mode, check: validate_callback, &writer)
      path
    end

    def symbolizehash(hash) = hash.transform_keys { |key| key.respond_to?(:to_sym) ? key.to_sym : key }
    def deterministic_rand(seed, limit) = deterministic_rand_int(seed, limit).to_s
    def deterministic_rand_int(seed, limit) = Random.new(seed).rand(limit)
    def create_erb(text) = ERB.new(text, trim_mode: '-')

    def path_to_uri(path) = URI::Generic.build(scheme: 'file', path: uri_encode(path))
    def uri_to_path(uri) = (uri_unescape(uri.path) if uri.is_a?(URI))
    def rfc2396_escape(text) = URI::RFC2396_Parser.new.escape(text)
    def uri_query_encode(text) = text && URI.encode_www_form_component(text).gsub('+', '%20')
    def uri_unescape(text) = URI::RFC2396_Parser.new.unescape(text)

    # A query's own `&` and `=` stay. A `#` starts a fragment only if that is allowed.
    def uri_encode(text, options = {})
      raise ArgumentError, 'there is no path to encode' unless text

      rest, mark, fragment = options[:allow_fragment] ? text.partition('#') : [text, '', '']
      path, query = rest.split('?', 2)
      fields = query&.split('&')&.map { |field| field.split('=', 2).map { |part| uri_query_encode(part) }.join('=') }
      "#{rfc2396_escape(path.to_s)}#{"?#{fields.join('&')}" if fields}#{mark}#{rfc2396_escape(fragment)}"
    end

    def safe_posix_fork(input = $stdin, output = $stdout, errors = $stderr)
      fork do
        [$stdin, $stdout, $stderr].zip([input, output, errors]) { |own, given| own.reopen(given) }
        yield if block_given?
      end
    end

    def thinmark
      started = Process.clock_gettime(Process::CLOCK_MONOTONIC)
      yield
      Process.clock_gettime(Process::CLOCK_MONOTONIC) - started
    end

    def benchmark(*, level, message, &)
      seconds = thinmark(&)
      Puppet.public_send(level, format(message, seconds: format('%.2f', seconds))) unless level == :none
      seconds
    end
  end
end
