# frozen_string_literal: true

require_relative 'statelessness'

module Bunraku
  # Tells a preview what Ruby learns from outside the process, so that it knows which nodes a change can reach.
  module Inputs
    # As the program's `Input` has them.
    LETTERS = { format: 'f', contents: 'c', glob: 'g', variable: 'v', program: 'p', chance: '?', outside: 'o',
                unknown: 'u' }.freeze
    LIBRARY_DIRECTORIES = [ROOT, *Libraries::STANDARD_DIRECTORIES].map { |directory| "#{directory}/" }.freeze
    # Where Ruby's own compiled libraries are. Those of their methods that take a path are watched.
    OWN_EXTENSIONS = "#{Libraries::STANDARD_DIRECTORIES.last}/".freeze
    LIBRARY_WATCHERS = { 'date_core' => :watch_date, 'openssl' => :watch_openssl, 'pty' => :watch_pty,
                         'socket' => :watch_sockets, 'zlib' => :watch_zlib }.freeze

    class << self
      def note(input, subject = '') = Native.note_input(LETTERS.fetch(input), subject.b)

      # The arguments of a method that takes a path, or for `:glob` patterns.
      def read(input, arguments)
        return note_globs(arguments) if input == :glob

        path = MappedPaths.name_of(arguments.first)
        return unless path.is_a?(String)
        return run([path[1..]]) if path.start_with?('|')
        return note_path(input, path) unless input == :opening

        note_path(:contents, path) unless creates?(arguments[1])
      end

      def note_path(input, path)
        path = File.join(Dir.pwd, path) unless path.start_with?('/')
        (@noted ||= Hash.new { |all, kind| all[kind] = {} })[input][path] ||= note(input, path) || true
      end

      # As for MappedPaths.for_program.
      def run(arguments)
        hashes, words = arguments.partition { |argument| argument.is_a?(Hash) }
        words = words_in(words + hashes)
        words << Dir.pwd unless Dir.pwd == START
        note(:program, [call_site, *words].map(&:b).join("\0"))
      end

      # The nearest line of a module's code.
      def call_site
        frame = caller_locations(2, 30).find { |one| !one.path.to_s.start_with?('<internal', *LIBRARY_DIRECTORIES) }
        frame ? "#{frame.path}:#{frame.lineno}" : ''
      end

      def watch(...) = MappedPaths.intercept(...)
      def watch_chance(owner, names) = watch(owner, names) { note(:chance, call_site) }

      def required(feature)
        file = $LOADED_FEATURES.last
        watch_extension(file) if file.end_with?('.so') && !file.start_with?(OWN_EXTENSIONS)
        watcher = LIBRARY_WATCHERS[feature.to_s.delete_suffix('.so')]
        send(watcher) if watcher
      end

      def stateless_backend?(source) = source.include?('context') && Statelessness.of?(source)

      # Code that reads all variables at once depends on ones that no record could name.
      def read_environment
        frame = caller_locations(1, 8).find { |one| !one.path.to_s.start_with?(__dir__) }
        note(:outside) unless frame.nil? || frame.path.to_s.start_with?('<internal', *LIBRARY_DIRECTORIES)
      end

      # Wherever it was sought, it may appear later.
      def missed(feature)
        return unless feature

        directories = feature.start_with?('/') ? [''] : $LOAD_PATH
        directories.product(['', '.rb']) { |directory, suffix| note_path(:format, "#{directory}/#{feature}#{suffix}") }
      end

      private

      def creates?(mode)
        mode.is_a?(Integer) ? mode.anybits?(File::EXCL | File::TRUNC) : mode.to_s.match?(/\A(?:w|a(?!.*\+))/)
      end

      def words_in(part)
        part = part.values if part.is_a?(Hash)
        part.is_a?(Array) ? part.flat_map { |item| words_in(item) } : [MappedPaths.name_of(part)].grep(String)
      end

      def note_globs(arguments)
        options = arguments.last.is_a?(Hash) ? arguments.last : {}
        base = MappedPaths.name_of(options[:base])
        arguments.flatten.map { |pattern| MappedPaths.name_of(pattern) }.grep(String).each do |pattern|
          note_path(:glob, base.is_a?(String) && !pattern.start_with?('/') ? File.join(base, pattern) : pattern)
        end
      end

      # Compiled code may read any file. But a provider loads its library in every compile, and calls it in none.
      def watch_extension(file)
        owners = ObjectSpace.each_object(Module).select { |owner| defined_in(owner) == file }
        note(:unknown) if owners.empty?
        owners.reject { |owner| owner <= Exception }.each do |owner|
          watch(owner.singleton_class, owner.singleton_methods(false) | %i[new]) { note(:unknown) }
        end
      end

      def defined_in(owner)
        name = Module.instance_method(:name).bind_call(owner)
        Object.const_source_location(name)&.first if name
      rescue NameError # It is within a module that has no name.
        nil
      end

      def watch_readers(owner, names) = MappedPaths.intercept_reads(owner, names, :contents)
      def watch_zlib = watch_readers(Zlib::GzipReader.singleton_class, %i[open])
      def watch_pty = MappedPaths.intercept_programs(PTY.singleton_class, %i[getpty spawn])

      def watch_date
        watch_chance(Date.singleton_class, %i[today])
        watch_chance(DateTime.singleton_class, %i[now])
      end

      def watch_openssl
        watch_readers(OpenSSL::Config.singleton_class, %i[load new])
        watch_readers(OpenSSL::X509::Store, %i[add_file])
        watch(OpenSSL::X509::Store, %i[add_path]) { note(:unknown) }
        watch_chance(OpenSSL::Random.singleton_class, %i[pseudo_bytes random_bytes])
        watch_chance(OpenSSL::BN.singleton_class, %i[generate_prime rand rand_range])
        watch_chance(OpenSSL::PKey.singleton_class, %i[generate_key generate_parameters])
        [OpenSSL::PKey::RSA, OpenSSL::PKey::DSA, OpenSSL::PKey::EC].each do |kind|
          watch_chance(kind.singleton_class, %i[generate new])
        end
      end

      def watch_sockets
        watch_chance(Addrinfo.singleton_class, %i[getaddrinfo ip tcp udp])
        watch_chance(IPSocket.singleton_class, %i[getaddress])
        watch_chance(Socket.singleton_class, %i[getaddrinfo gethostbyaddr gethostbyname getnameinfo])
        watch_chance(UDPSocket, %i[send])
        [TCPSocket, UNIXSocket].each { |kind| watch(kind.singleton_class, %i[new open]) { note(:outside) } }
        watch(Socket, %i[connect connect_nonblock]) { note(:outside) }
      end
    end

    START = Dir.pwd.freeze

    MappedPaths.observer = self
    watch(File.singleton_class, %i[ftype readlink realdirpath realpath symlink?]) { |given| read(:format, given) }
    watch(FileTest.singleton_class, %i[symlink?]) { |given| read(:format, given) }
    watch(File.singleton_class, %i[lstat]) { |given| read(:contents, given) }
    # A revision's files have the time at which they were exported.
    [File.singleton_class, File, File::Stat].each { |owner| watch_chance(owner, %i[birthtime ctime mtime]) }

    watch(RubyVM::InstructionSequence.singleton_class, %i[load_iseq]) { |given| note_path(:contents, given.first) }
    watch(Libraries.singleton_class, %i[adapt]) { |given| required(given.first) }
    TracePoint.trace(:raise) { |point| missed(point.raised_exception.path) if point.raised_exception.is_a?(LoadError) }
    $LOADED_FEATURES.each { |file| note_path(:contents, file) if file.start_with?(ROOT) }

    watch(ENV.singleton_class, %i[[] fetch has_key? include? key?]) { |given| note(:variable, given.first.to_s) }
    watch(ENV.singleton_class, %i[slice values_at]) { |given| given.each { |name| note(:variable, name.to_s) } }
    watch(ENV.singleton_class, %i[each each_pair filter keys select to_a to_h to_hash values]) { read_environment }

    [Kernel, Kernel.singleton_class].each do |owner|
      watch(owner, %i[test]) { |given| read(:contents, given.drop(1)) }
      watch_chance(owner, %i[rand])
    end
    watch(Process.singleton_class, %i[_fork]) { note(:unknown) }

    watch_chance(Time.singleton_class, %i[now])
    watch_chance(Process.singleton_class, %i[clock_gettime pid])
    [Time, Random].each do |kind|
      watch(kind.singleton_class, %i[new]) { |given| note(:chance, call_site) if given.empty? }
    end
    watch_chance(Random.singleton_class, %i[bytes new_seed rand urandom])
    watch_chance(Array, %i[sample shuffle shuffle!])
  end
end
