# frozen_string_literal: true

require_relative 'record_index'

module Bunraku
  module Agent
    # How a ParsedFile provider's class reads and writes its targets. Providers override most of these methods, and
    # read @records, the lines of all targets in order.
    module RecordStore
      # So many changes to a target are written one by one, and only further ones are held.
      SINGLE_WRITES = 8
      private_constant :SINGLE_WRITES

      attr_accessor :default_target, :target, :raise_prefetch_errors

      def forget_records
        WholeFiles.held_writes&.write_all
        @record_index = nil
        @writes = Hash.new(0)
        @records = []
        @target_objects = {}
        @modified = []
        @failed_prefetch_targets = {}
        @backed_up = {}
      end
      alias clear forget_records

      def filetype = @filetype ||= Puppet::Util::FileType.filetype(:flat)

      def filetype=(kind)
        @filetype = kind.is_a?(Class) ? kind : Puppet::Util::FileType.filetype(kind)
        raise ArgumentError, "there is no file type '#{kind}'" unless @filetype
      end

      def default_mode = nil
      def target_object(target) = @target_objects[target] ||= filetype.new(target, *default_mode)
      def record?(name) = @records&.find { |record| record[:name] == name }
      def modified(target) = @modified |= [target]
      def modified?(target) = @modified.include?(target)

      def target_records(target)
        @record_index = RecordIndex.new(@records) unless @record_index&.of?(@records)
        @record_index[target]
      end

      def targets(resources = nil)
        raise Puppet::DevError, "the provider #{name} has no default_target" unless default_target

        [default_target, *@target_objects.keys, *resources&.map { |_, resource| resource.should(:target) }].compact.uniq
      end

      def prefetch_all_targets(resources) = targets(resources).flat_map { |target| prefetch_target(target) }

      def prefetch_target(target)
        records = readable_records(target).each { |record| mark_as_read(record, target) }
        begin
          respond_to?(:prefetch_hook) ? prefetch_hook(records) : records
        rescue StandardError => e
          raise unreadable(target, e)
        end
      end

      def retrieve(path)
        outer = @target
        WholeFiles.held_writes&.write(self, path)
        @target = path
        text = target_object(path).read
        text.to_s.empty? ? [] : parse(text)
      rescue Puppet::ResourceError => e
        e.file = path
        raise
      rescue Puppet::Util::FileType::FileReadError
        raise
      rescue StandardError => e
        raise unreadable(path, e, text)
      ensure
        @target = outer
      end

      def flush(record)
        add_record(record) unless record[:on_disk]
        @record_index = nil if @modified.size > 1 || !@record_index&.placed?(record) # A record has moved.
        return @modified.clear if may_hold?(record) && HeldWrites.hold(self, record[:target], record)

        @modified.sort_by(&:to_s).each do |target|
          WholeFiles.held_writes&.write(self, target)
          flush_target(@modified.delete(target))
        end
      end

      # A target that could not be read is never written: that would lose all of its other lines.
      def flush_target(target)
        failure = @failed_prefetch_targets[target]
        raise Puppet::Error, "#{target} is left alone, because it could not be read: #{failure}" if failure

        backup_target(target)
        write_records(target, target_records(target))
      end

      # After a failure, the target's changes are written one by one again.
      def write_records(target, records)
        earlier = @writes.delete(target).to_i
        target_object(target).write(to_file(records.reject { |record| record[:ensure] == :absent }))
        @writes[target] = earlier + 1
      end

      # Once for each reading of the target.
      def backup_target(target)
        return if @backed_up[target].equal?(@records) || !target_object(target).respond_to?(:backup)

        target_object(target).backup
        @backed_up[target] = @records
      end

      private

      # A record need not be a hash: it has only `[]` and `[]=`.
      def mark_as_read(record, target)
        { on_disk: true, target:, ensure: :present }.each { |field, value| record[field] = value }
      end

      def add_record(record)
        record[:on_disk] = true
        @records << record
        @record_index&.<<(record)
        modified(record[:target] || default_target)
      end

      # A provider with its own way to flush a target expects a call for each change. Only a Hash is sure to be
      # copied by `dup`.
      def may_hold?(record)
        record.is_a?(Hash) && @modified == [record[:target]] && @writes[record[:target]] >= SINGLE_WRITES &&
          !@failed_prefetch_targets.key?(record[:target]) &&
          %i[flush flush_target].all? { |name| method(name).owner == RecordStore }
      end

      # A provider's own error, like Ruby's for a stray Latin-1 byte, does not say which target it is about.
      def unreadable(target, error, text = nil)
        return error if error.message.b.include?(" #{target}:".b)

        line = WholeFiles.undecodable_line(text.to_s)
        error.exception("cannot read the #{resource_type.name} entries of #{target}: #{error.message}" \
                        "#{": line #{line} is not UTF-8" if line}")
      end

      def readable_records(target)
        @failed_prefetch_targets.delete(target)
        retrieve(target)
      rescue Puppet::Util::FileType::FileReadError => e
        unless raise_prefetch_errors
          Puppet.err("cannot read the #{resource_type.name} entries of #{target}: #{e.message}")
        end
        @failed_prefetch_targets[target] = e.message
        []
      end
    end
  end
end
