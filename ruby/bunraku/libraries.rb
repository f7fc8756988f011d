# frozen_string_literal: true

module Bunraku
  # Decides what `require` finds, and loads libraries as late as possible: RubyGems alone takes longer than a compile.
  module Libraries
    Bunraku.autoloads(self, 'bunraku', MergedFiles: 'merged_files', ParsedYAML: 'parsed_yaml')

    # An installed Puppet, Facter or Hiera is on the default load path, and must never answer for these.
    OURS = %r{\A(?:puppet|facter|hiera|semantic_puppet|puppet_x|puppet_pal|hiera_puppet|bunraku/\w+)(?:/|\.rb\z|\z)}

    # Puppet loads these libraries for itself, so modules use them without asking.
    ASSUMED = {
      'base64' => %i[Base64], 'benchmark' => %i[Benchmark], 'cgi' => %i[CGI], 'date' => %i[Date DateTime],
      'deep_merge/core' => %i[DeepMerge], 'delegate' => %i[Delegator SimpleDelegator], 'digest' => %i[Digest],
      'erb' => %i[ERB], 'etc' => %i[Etc], 'fileutils' => %i[FileUtils], 'find' => %i[Find],
      'forwardable' => %i[Forwardable SingleForwardable], 'ipaddr' => %i[IPAddr], 'json' => %i[JSON],
      'logger' => %i[Logger], 'net/http' => %i[Net], 'openssl' => %i[OpenSSL], 'optparse' => %i[OptionParser],
      'ostruct' => %i[OpenStruct], 'pathname' => %i[Pathname], 'rbconfig' => %i[RbConfig], 'resolv' => %i[Resolv],
      'ripper' => %i[Ripper], 'securerandom' => %i[SecureRandom], 'set' => %i[Set],
      "#{ROOT}/bunraku/gem_stand_in.rb" => %i[Gem],
      'shellwords' => %i[Shellwords], 'singleton' => %i[Singleton], 'monitor' => %i[Monitor MonitorMixin],
      'socket' => %i[Addrinfo BasicSocket IPSocket Socket SocketError TCPServer TCPSocket UDPSocket
                     UNIXServer UNIXSocket],
      'stringio' => %i[StringIO], 'strscan' => %i[StringScanner], 'syslog' => %i[Syslog], 'tempfile' => %i[Tempfile],
      'timeout' => %i[Timeout], 'uri' => %i[URI], 'yaml' => %i[YAML Psych], 'zlib' => %i[Zlib],
      'open3' => %i[Open3], 'tsort' => %i[TSort]
    }.freeze

    # RubyGems asks for this. One from beyond Ruby's own directories is another Ruby's, and would hide this one's gems.
    GEM_DEFAULTS = 'rubygems/defaults/operating_system'

    # Where Ruby's own libraries are.
    STANDARD_DIRECTORIES = $LOAD_PATH.dup.freeze

    class << self
      def resolve(feature)
        file = feature.end_with?('.rb') ? feature : "#{feature}.rb"
        own = "#{ROOT}/#{file}"
        return own if File.file?(own)

        Modules.find(file) or Types::CoreFiles.find(file) or MergedFiles.find(file) or
          SiteLibraries.find_addition(file) or
          raise LoadError, "cannot load such file -- #{feature} (no module has it, and it is not a part of " \
                           "Puppet's Ruby API that bunraku provides)"
      end

      # Where a file is that a deploy has removed during this run, or nil.
      def kept(path)
        found = path && Native.locate_code(path)
        found if found != path && File.file?(found)
      end

      # Adds the next place to look for libraries. False if there is none left.
      def widen_search
        return $LOAD_PATH.concat(@module_directories = Modules.lib_dirs) unless @module_directories
        return false if @widest

        @widest = true
        require 'rubygems'
        $LOAD_PATH.concat(SiteLibraries.directories - $LOAD_PATH)
      end

      # For specs, whose examples may each have their own module path.
      def follow_module_path
        Modules.forget
        $LOAD_PATH.concat(Modules.lib_dirs - $LOAD_PATH) if @module_directories
      end

      # Adapts a library that has just been loaded.
      def adapt(feature)
        case feature
        when 'rubygems' then SiteLibraries.add_gems
        when 'uri' then URI.extend(URIEscaping) if defined?(Native.release) && Native.puppet_version.start_with?('7.')
        when 'psych' then ParsedYAML.install
        when 'openssl' then OpenSSL::X509::Store.prepend(Trust::Recording)
        end
      end

      def required_count = $LOADED_FEATURES.size

      # The files that a server watches for edits: all that were required, but for Ruby's own and ours.
      def required_from_modules
        own = [ROOT, *STANDARD_DIRECTORIES].map { |directory| "#{directory}/" }
        $LOADED_FEATURES.select { |file| file.start_with?('/') && !file.start_with?(*own) }
      end

      # Defines methods that load `library`, which replaces them, and then call the real ones.
      def load_on_call(library, names, into:)
        # One module for each class, since every ancestor of Object slows each `is_a?` that fails.
        stand_ins = (@stand_ins ||= {})[into] ||= Module.new
        names.each do |name|
          stand_ins.define_method(name) do |*arguments, **options, &block|
            stand_ins.remove_method(*names)
            require library
            __send__(name, *arguments, **options, &block)
          end
        end
        into.include(stand_ins)
      end
    end

    # Comes before Kernel's `require`, and so before that of RubyGems too.
    module Requiring
      private

      def require(feature)
        feature = Libraries.resolve(feature) if feature.is_a?(String) && OURS.match?(feature)
        begin
          super.tap { |loaded| Libraries.adapt(feature) if loaded }
        rescue LoadError => e
          retry if e.path == feature.to_s && e.path != GEM_DEFAULTS && Libraries.widen_search
          SiteLibraries.explain(e)
          raise unless e.path == feature.to_s

          file = "#{e.path.delete_suffix('.rb')}.rb"
          Native.refuse_unreadable_library(file)
          super(Libraries.kept(file.start_with?('/') ? file : Modules.find(file)) || raise)
        end
      end

      def load(path, *wrap)
        kept = Libraries.kept(path) if path.is_a?(String) && !File.exist?(path)
        super(kept || path, *wrap)
      end
    end

    # Unlike an autoload, this cannot fire while a library is defining the constant itself.
    module Assuming
      def const_missing(name)
        library, = ASSUMED.find { |_, constants| constants.include?(name) }
        return super unless library

        require library
        Object.const_defined?(name) ? Object.const_get(name) : super
      end
    end

    # Ruby lets a file define an autoloaded constant only if it finds that file by the name that it was given.
    module Autoloading
      def autoload(name, feature)
        file = Modules.find("#{feature.delete_suffix('.rb')}.rb") if feature.is_a?(String) && OURS.match?(feature)
        super(name, file || feature)
      end
    end

    Object.include(Requiring)
    Module.prepend(Assuming, Autoloading)
    TOPLEVEL_BINDING.receiver.define_singleton_method(:autoload) { |name, feature| Object.autoload(name, feature) }
    load_on_call('json', %i[to_json JSON], into: Object)
    load_on_call('shellwords', %i[shellescape shellsplit], into: String)
    load_on_call('shellwords', %i[shelljoin], into: Array)
    load_on_call('yaml', %i[to_yaml], into: Object)
    load_on_call('puppet/external/pson', %i[to_pson], into: Object)
    load_on_call('puppet/util/metaid', %i[meta_eval meta_def meta_undef class_def], into: Object)
    load_on_call('pathname', %i[Pathname], into: Object)
    load_on_call('uri', %i[URI], into: Object)
    load_on_call('set', %i[to_set], into: Enumerable)
    load_on_call('tmpdir', %i[tmpdir mktmpdir], into: Dir.singleton_class)
    load_on_call('time', %i[parse strptime iso8601 xmlschema httpdate rfc2822 rfc822 zone_offset],
                 into: Time.singleton_class)
    load_on_call('time', %i[iso8601 xmlschema httpdate rfc2822 rfc822 to_date to_datetime to_time], into: Time)
    load_on_call('digest', %i[Digest], into: Object)
    load_on_call('delegate', %i[DelegateClass], into: Object)
    load_on_call('openssl', %i[to_bn], into: Integer)
    load_on_call('io/wait', %i[wait_readable wait_writable], into: IO)
    load_on_call('securerandom', %i[alphanumeric base64 hex random_bytes urlsafe_base64 uuid], into: Random::Formatter)

    # Ruby 3.2 removed these, and Puppet puts them back.
    [File, Dir].reject { |owner| owner.respond_to?(:exists?) }.each do |owner|
      owner.define_singleton_method(:exists?) { |path| exist?(path) }
    end
  end
end

require 'English'
