# frozen_string_literal: true

module Bunraku
  module Agent
    # Lets one write of a ParsedFile target serve many resources. The write happens when the engine asks for it, or
    # earlier if Ruby starts a program or uses the file.
    module HeldWrites
      # The changes that wait for one target. Records are changed in place, so each change is kept as a copy.
      class Batch
        attr_reader :identity

        def initialize(store, target)
          @store = store
          @target = target
          @identity = HeldWrites.identity
          @records = {}.compare_by_identity
          store.target_records(target).each { |record| @records[record] = record.dup }
          @changes = []
        end

        def add(resource, record) = @changes << [resource, record, record.dup]
        def of?(path) = WholeFiles.path?(@target) && File.identical?(@target, path)

        # Gives each resource that is not saved, with the error. As with a write for each, those before the first bad
        # change are saved. A write that fails leaves the target as it was, so the last one to succeed stands.
        def write
          error = attempt(@store.modified?(@target) ? records_after(@changes) : @store.target_records(@target))
          return [] unless error

          saved = (0...@changes.size - 1).bsearch do |last|
            failure = attempt(records_after(@changes[..last]))
            error = failure || error
            !failure.nil?
          end
          @changes.drop(saved || (@changes.size - 1)).map { |resource, _| [resource, error] }
        end

        private

        def records_after(changes)
          changes.each_with_object(@records.dup) { |(_, record, copy), all| all[record] = copy }.values
        end

        def attempt(records)
          HeldWrites.as(identity) { @store.write_records(@target, records) }
          nil
        rescue StandardError => e
          e
        end
      end

      @batches = {}
      @failures = []

      class << self
        # Runs the engine's flush of a resource, which alone may be held. Returns whether it was.
        def allow(resource)
          @resource = resource
          @held = false
          yield
          @held
        rescue StandardError
          write_all
          raise
        ensure
          @resource = nil
        end

        # False if the caller has to write the target itself.
        def hold(store, target, record)
          return false unless @resource

          write(store, target) if @batches[[store, target]]&.then { |batch| batch.identity != identity }
          (@batches[[store, target]] ||= Batch.new(store, target)).add(@resource, record)
          @held = true
        end

        def write(store, target)
          failures = @batches.delete([store, target])&.write.to_a
          @failures.concat(failures)
          _, error = failures.find { |resource, _| resource.equal?(@resource) }
          raise error if error
        end

        def write_all = @batches.dup.each_key { |key| write(*key) }

        def before_using(paths)
          return if @batches.empty?

          paths = paths.select { |path| WholeFiles.path?(path) }
          @batches.dup.each { |key, batch| write(*key) if paths.any? { |path| batch.of?(path) } }
        end

        # For the engine: the number of each resource that is not saved, and the reason.
        def finish
          write_all
          @failures.slice!(0..).map { |resource, error| [Agent.id_of(resource), Secrets.hide(error.message)] }
        end

        def identity = [Process.euid, Process.egid, Process.groups]

        # A provider may flush as the file's owner, so that a link of theirs leads nowhere that they could not write.
        def as(wanted)
          before = identity
          return yield if before == wanted

          begin
            assume(*wanted)
            yield
          ensure
            assume(*before)
          end
        end

        private

        def assume(user, group, groups)
          Process.euid = 0
          Process.groups = groups
          Process.egid = group
          Process.euid = user
        end
      end

      WholeFiles.held_writes = self
    end
  end
end
