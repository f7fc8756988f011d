# frozen_string_literal: true

module Puppet
  module Util
    # Where a provider's text is kept: a plain file, a user's crontab, or a kind that a module adds.
    class FileType
      class FileReadError < Error; end

      # Goes before each kind's own `read` and `write`.
      module Guard
        def read
          text = guarded('read') { super }
          @loaded = Time.now
          text.to_s.b.gsub(/# HEADER.*\n/, '').force_encoding(text.to_s.encoding)
        end

        def write(text)
          files = Bunraku::Agent::WholeFiles
          guarded('write') { files.guard { files::Piping.all_or_nothing { super } } }.tap { @synced = Time.now }
        end

        private

        def guarded(action)
          yield
        rescue Error
          raise
        rescue StandardError => e
          raise Error, "cannot #{action} #{@path}: #{e.message}", e.backtrace
        end
      end

      private_constant :Guard

      class << self
        attr_accessor :name

        def filetype(name) = @kinds&.[](name)

        def newfiletype(name, &)
          kind = Bunraku::Types::Subclassing.derive(self, name, owner: self, prefix: 'FileType')
          kind.class_eval(&)
          (@kinds ||= {})[name] = kind.prepend(Guard)
        end
      end

      attr_accessor :path, :loaded, :synced

      def initialize(path, default_mode = nil)
        raise ArgumentError, 'a file type needs a path' if path.nil?

        @path = path
        @default_mode = default_mode
      end

      newfiletype(:flat) do
        def read = (File.read(@path, encoding: Encoding::UTF_8) if File.exist?(@path))
        def write(text) = File.binwrite(@path, text, perm: @default_mode || 0o600)
        def remove = (File.unlink(@path) if File.exist?(@path))
        def backup = (Bunraku::Native.back_up_file(@path.to_s) if File.exist?(@path))
      end

      newfiletype(:ram) do
        texts = {}
        define_singleton_method(:clear) { texts.clear }
        define_method(:read) { texts[@path] }
        define_method(:write) { |text| texts[@path] = text }
        define_method(:remove) { texts.delete(@path) }
      end

      # The path is the user's name.
      newfiletype(:crontab) do
        def read
          crontab('-l') if Util.uid(@path)
        rescue ExecutionFailure => e
          raise FileReadError, e.message unless e.message.match?(/no crontab for|are not allowed to/)
        end

        def write(text) = IO.popen(command('-'), 'w') { |input| input.write(text) }
        def remove = crontab('-r')

        private

        def command(action) = ['crontab', *(['-u', @path] unless Util.uid(@path) == Process.uid), action]
        def crontab(action) = Execution.execute(command(action), failonfail: true, combine: true)
      end
    end
  end
end
