# frozen_string_literal: true

module Bunraku
  module Agent
    # The methods of Ruby through which a file is written, or may be looked at while it has a draft. Pathname,
    # FileUtils and Tempfile are built on these.
    module WholeFiles
      # For each File that may have a draft.
      module Handle
        attr_accessor :bunraku_draft

        def path = @bunraku_draft.shown_path.dup
        alias to_path path
        def inspect = "#<File:#{path}#{' (closed)' if closed?}>"
        def close = closed? ? super : @bunraku_draft.close { super }
        def flock(operation) = @bunraku_draft.flock(operation)

        def truncate(size)
          @bunraku_draft.before_truncate(size)
          @bunraku_draft.watch { super }
        end

        # `puts`, `print`, `<<` and the like all call `write`.
        %i[write syswrite pwrite write_nonblock].each do |name|
          define_method(name) do |*arguments, **options|
            @bunraku_draft.before_write
            @bunraku_draft.watch { super(*arguments, **options) }
          end
        end

        %i[flush fsync fdatasync].each do |name|
          define_method(name) { @bunraku_draft.watch { super() }.tap { @bunraku_draft.after_flush } }
        end
      end

      # For all instances of File.
      module Opening
        MODES = { 'r' => File::RDONLY, 'w' => File::WRONLY | File::CREAT | File::TRUNC,
                  'a' => File::WRONLY | File::CREAT | File::APPEND }.freeze

        # The flags of open(2), as far as they matter here.
        def self.flags(mode, more)
          return mode.to_int | more if mode.respond_to?(:to_int)

          letters = mode.to_s[/\A[^:]*/]
          flags = MODES.fetch(letters[0], File::RDONLY) | more
          flags |= File::EXCL if letters.include?('x')
          letters.include?('+') ? (flags & ~File::WRONLY) | File::RDWR : flags
        end

        # A file that is made exclusively, as by Tempfile, has no old contents, and its very existence may be a lock.
        def self.rewrites?(flags) = flags.anybits?(File::WRONLY | File::RDWR) && flags.nobits?(File::EXCL)

        def initialize(path, *rest, bunraku_replacement: false, **options)
          watched = WholeFiles.active? && WholeFiles.path?(path)
          flags = watched ? Opening.flags(rest[0] || options[:mode], options[:flags].to_i) : File::RDONLY
          if Opening.rewrites?(flags) && Emptying.take_over(path)
            flags |= File::TRUNC
            options[:flags] = options[:flags].to_i | File::TRUNC
          end
          WholeFiles.before_reading(path) if watched
          if Opening.rewrites?(flags)
            draft = Draft.new(self, File.path(path), flags, bunraku_replacement)
            mode = rest[1] || options[:perm] || 0o666
            Opening.with_draft(self, draft, flags, mode) { |stand_in| super(stand_in || path, *rest, **options) }
          else
            super(path, *rest, **options)
          end
        end

        # The block opens the File. A truncating one is opened on a stand-in, so that Ruby sets it up as it was asked
        # to, and then has its descriptor exchanged for the draft's.
        def self.with_draft(file, draft, flags, mode)
          truncates = flags.anybits?(File::TRUNC)
          started = truncates && draft.start(0, mode)
          yield started && File::NULL
          draft.attach if started
          file.extend(Handle).bunraku_draft = draft if started || (!truncates && file.stat.file?)
        rescue StandardError
          draft.abandon if started
          raise
        end
      end

      # For File itself.
      module Blocks
        ruby2_keywords def open(*arguments)
          return super unless block_given? && WholeFiles.active?

          super { |file| file.is_a?(Handle) ? file.bunraku_draft.around_block { yield file } : yield(file) }
        end
      end

      # For IO itself, whose methods open files without File.new.
      module Shortcuts
        { write: false, binwrite: true }.each do |name, binary|
          define_method(name) do |path, text, offset = nil, **options|
            next super(path, text, offset, **options) unless Shortcuts.file?(path)

            mode = options.delete(:mode) || (File::WRONLY | File::CREAT | (offset ? 0 : File::TRUNC))
            arguments = options[:open_args]&.dup || [mode, options]
            keywords = arguments.last.is_a?(Hash) ? arguments.pop : {}
            File.open(path, *arguments, **keywords) do |file|
              file.binmode if binary
              file.seek(offset) if offset
              file.write(text)
            end
          end
        end

        def self.file?(path) = WholeFiles.active? && WholeFiles.path?(path) && !File.path(path).start_with?('|')

        def copy_stream(source, target, *rest)
          WholeFiles.before_reading(source)
          return File.open(target, 'wb') { |file| super(source, file, *rest) } if Shortcuts.file?(target)

          target.bunraku_draft.before_write if target.is_a?(Handle)
          super
        end
      end

      # A child has no part in its parent's drafts.
      module Forking
        def _fork
          WholeFiles.before_program
          super.tap { |pid| WholeFiles.drafts.clear if pid.zero? }
        end
      end

      # A module whose methods call `hook` with their arguments, and then the method that they hide.
      def self.preceding(names, &hook)
        Module.new do
          names.each do |name|
            define_method(name) do |*arguments, &block|
              hook.call(arguments)
              super(*arguments, &block)
            end
            ruby2_keywords name
          end
        end
      end

      def self.kernel_functions
        preceding(%i[system spawn `]) { before_program }.tap do |functions|
          functions.define_method(:open) do |path, *rest, **options, &block|
            next File.open(path, *rest, **options, &block) if Shortcuts.file?(path) && !path.respond_to?(:to_open)

            WholeFiles.before_program
            super(path, *rest, **options, &block)
          end
        end
      end

      reading = preceding(%i[read binread readlines foreach sysopen]) { |(path)| before_reading(path) }
      measuring = preceding(%i[size size? zero? empty?]) { |paths| drafts_for_contents(paths).each(&:expose) }
      examining = preceding(%i[stat lstat mtime]) { |paths| drafts_for_contents(paths).each(&:expose) }
      finding = preceding(%i[exist? file? readable? writable? executable?]) do |paths|
        drafts_of(paths).each(&:expose_name)
      end
      adjusting = preceding(%i[chmod chown lchown realpath]) { |paths| drafts_of(paths).each(&:expose_name) }
      moving = preceding(%i[rename link unlink delete truncate utime]) do |paths|
        drafts_for_contents(paths).each(&:conclude)
      end

      File.prepend(Opening)
      File.singleton_class.prepend(Blocks, measuring, examining, finding, adjusting, moving, Emptying)
      FileTest.singleton_class.prepend(measuring, finding)
      IO.singleton_class.prepend(Shortcuts, Piping, reading)
      Process.singleton_class.prepend(Forking, preceding(%i[spawn]) { before_program })
      Kernel.singleton_class.prepend(kernel_functions)
      Object.include(kernel_functions.tap { |functions| functions.send(:private, *functions.instance_methods) })
    end
  end
end
