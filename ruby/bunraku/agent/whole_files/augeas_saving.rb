# frozen_string_literal: true

module Bunraku
  module Agent
    module WholeFiles
      # libaugeas saves by a rename of its own, which parts hard links, drops access lists and fails on a bind mount.
      # So it is asked for FILE.augnew, whose contents are then written like any provider's.
      module AugeasSaving
        SAVE_MODE = '/augeas/save'

        def save
          return super unless WholeFiles.active? && get(SAVE_MODE) == 'overwrite'

          begin
            set(SAVE_MODE, 'newfile')
            saved = super
          ensure
            set(SAVE_MODE, 'overwrite')
          end
          paths = match('/augeas/events/saved').map { |event| get(event).delete_prefix('/files') }
          AugeasSaving.install(paths.uniq.map { |path| File.join(get('/augeas/root'), path) })
          saved
        end

        # A file that was removed has no FILE.augnew.
        def self.install(paths)
          texts = paths.select { |path| File.exist?("#{path}.augnew") }.to_h { |path| [path, take_new_text(path)] }
          texts.each { |path, text| File.binwrite(path, text) }
        end

        # Also removes the temporary files of killed runs, which libaugeas names FILE.augnew.XXXXXX.
        def self.take_new_text(path)
          File.binread("#{path}.augnew").tap do
            directory, name = File.split(path)
            ours = /\A#{Regexp.escape(name)}\.augnew(\.[[:alnum:]]{6})?\z/
            Dir.each_child(directory) { |entry| File.unlink(File.join(directory, entry)) if ours.match?(entry.scrub) }
          end
        end
      end
    end
  end
end
