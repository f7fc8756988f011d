# frozen_string_literal: true

module Bunraku
  module Agent
    # How a ParsedFile provider's class reads and writes its targets. Providers override most of these methods, and
    # read @records, the lines of all targets in order.
    module RecordStore
      attr_accessor :default_target, :target, :raise_prefetch_errors

      def forget_records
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
      def target_records(target) = @records.select { |record| record[:target] == target }
      def record?(name) = @records&.find { |record| record[:name] == name }
      def modified(target) = @modified |= [target]

      def targets(resources = nil)
        raise Puppet::DevError, "the provider #{name} has no default_target" unless default_target

        [default_target, *@target_objects.keys, *resources&.map { |_, resource| resource.should(:target) }].compact.uniq
      end

      def prefetch_all_targets(resources) = targets(resources).flat_map { |target| prefetch_target(target) }

      def prefetch_target(target)
        records = readable_records(target).each { |record| record.update(on_disk: true, target:, ensure: :present) }
        begin
          respond_to?(:prefetch_hook) ? prefetch_hook(records) : records
        rescue StandardError => e
          raise unreadable(target, e)
        end
      end

      def retrieve(path)
        outer = @target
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
        unless record[:on_disk]
          @records << record.update(on_disk: true)
          modified(record[:target] || default_target)
        end
        @modified.sort_by(&:to_s).each { |target| flush_target(@modified.delete(target)) }
      end

      # A target that could not be read is never written: that would lose all of its other lines.
      def flush_target(target)
        failure = @failed_prefetch_targets[target]
        raise Puppet::Error, "#{target} is left alone, because it could not be read: #{failure}" if failure

        backup_target(target)
        target_object(target).write(to_file(target_records(target).reject { |record| record[:ensure] == :absent }))
      end

      # Once for each reading of the target.
      def backup_target(target)
        return if @backed_up[target].equal?(@records) || !target_object(target).respond_to?(:backup)

        target_object(target).backup
        @backed_up[target] = @records
      end

      private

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
