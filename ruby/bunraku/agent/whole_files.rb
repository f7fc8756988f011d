# frozen_string_literal: true

require_relative 'whole_files/draft'
require_relative 'whole_files/emptying'
require_relative 'whole_files/piping'
require_relative 'whole_files/hooks'

module Bunraku
  module Agent
    # Keeps each file that a type or provider rewrites whole, old or new. While the engine's request lasts, a File that
    # is opened for writing refers to a Draft, which becomes the file when it is closed.
    module WholeFiles
      Bunraku.autoloads(self, 'bunraku/agent/whole_files', AugeasSaving: 'augeas_saving')

      UNDECODABLE = /invalid byte sequence|broken UTF-8/
      LARGEST_SEARCHED = 16 << 20

      @drafts = []
      @read = nil

      class << self
        attr_reader :drafts
        attr_accessor :held_writes # Nil until HeldWrites is loaded.

        def active? = !@read.nil?

        # Runs one request. Files that it leaves open are complete if it returns, and stay as they were if it does not.
        def guard
          return yield if @read

          begin
            @read = []
            @augeas ||= ::Augeas.prepend(AugeasSaving) if defined?(::Augeas)
            result = yield
            Emptying.finish
            @drafts.first.commit until @drafts.empty?
            result
          rescue ArgumentError, EncodingError => e
            raise with_culprit(e)
          ensure
            @read = nil
            Emptying.cancel
            @drafts.last.abandon until @drafts.empty?
          end
        end

        # Yields a File with a path of its own, which then takes the place of `path`, whatever the old file's mode.
        def replace(path, &block)
          guard { File.open(path, 'w+', 0o600, bunraku_replacement: true, &block) }
        end

        # The drafts of any of these paths, which are about to be used.
        def drafts_of(paths)
          Emptying.finish
          return [] if @drafts.empty?

          paths = paths.select { |path| path?(path) }
          @drafts.select { |draft| paths.any? { |path| draft.of?(path) } }
        end

        # The same for a use that depends on the contents.
        def drafts_for_contents(paths)
          @held_writes&.before_using(paths)
          drafts_of(paths)
        end

        def before_reading(path)
          @read << path if @read && path?(path)
          drafts_for_contents([path]).each(&:expose)
        end

        # Another program may be given any path.
        def before_program
          @held_writes&.write_all
          Emptying.finish
          @drafts.dup.each(&:expose)
        end

        def path?(object) = object.is_a?(String) || (object.respond_to?(:to_path) && !object.is_a?(IO))

        # The number of the first line that is not UTF-8, if there is one.
        def undecodable_line(text) = text.b.each_line.find_index { |line| !utf8?(line) }&.succ

        private

        def utf8?(bytes) = bytes.force_encoding(Encoding::UTF_8).valid_encoding?

        # Ruby's own message for a stray Latin-1 byte names no file.
        def with_culprit(error)
          return error unless UNDECODABLE.match?(error.message.scrub) && !error.message.end_with?('is not UTF-8')

          @read.uniq.reverse.each do |path|
            next unless File.file?(path) && File.readable?(path) && File.size(path) <= LARGEST_SEARCHED

            line = undecodable_line(File.binread(path)) or next
            return error.exception("#{error.message}: line #{line} of #{path} is not UTF-8")
          end
          error
        end
      end
    end
  end
end
