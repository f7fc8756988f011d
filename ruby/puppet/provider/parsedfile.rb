# frozen_string_literal: true

require_relative '../util/fileparsing'
require_relative '../util/filetype'

module Puppet
  class Provider
    # A provider whose resources are lines in files, its "targets". An instance's @property_hash is the very record
    # that the class holds, so that changing one and flushing rewrites the file.
    class ParsedFile < Provider
      extend Util::FileParsing
      extend Bunraku::Agent::RecordStore

      class << self
        def resource_type=(type)
          super
          mk_resource_methods
        end

        # An attribute that is no field of the line, such as `target`, is in sync until a record says otherwise.
        def mk_resource_methods
          (resource_type.validproperties + resource_type.parameters).each do |attribute|
            define_method(attribute) do
              next @property_hash[attribute] if @property_hash[attribute]

              self.class.valid_attr?(self.class.name, attribute) ? :absent : @resource&.should(attribute)
            end
            define_method(:"#{attribute}=") do |value|
              mark_target_modified
              @property_hash[attribute] = value
            end
          end
        end

        def initvars
          super
          forget_records
        end

        def instances
          records = targets.flat_map { |target| prefetch_target(target) }
          records.reject { |record| skip_record?(record) }.map { |record| new(record) }
        end

        def prefetch(resources = nil)
          @records = prefetch_all_targets(resources)
          @record_index = nil
          match_providers_with_resources(resources) if resources
        end

        def match_providers_with_resources(resources)
          unclaimed = resources.dup
          @records.reject { |record| skip_record?(record) }.each do |record|
            owner = resource_for_record(record, resources) || claim_by_content(record, unclaimed)
            owner.provider = new(record) if owner
          end
        end

        def resource_for_record(record, resources) = record[:name] && resources[record[:name]]
        def skip_record?(record) = record_type(record[:record_type]).text?
        def clean(record) = record.except(:record_type, :on_disk)

        # Lines that hold "# HEADER" are dropped on reading. Puppet does the same, so either can follow the other.
        def header
          "# HEADER: Written at #{Time.now} from Puppet code, which manages some entries here.\n" \
            "# HEADER: Other entries are kept, but changes to the managed ones will be undone.\n"
        end

        def native_header_regex = nil
        def drop_native_header = false

        # A heading that another tool keeps in the file stays on top, or is dropped.
        def to_file(records)
          text = super
          before, native, after = native_header_regex ? text.partition(native_header_regex) : [text, '', '']
          "#{native unless drop_native_header}#{header}#{before}#{after}"
        end

        private

        # A provider with `match` can recognise a record that has no name, such as a cron job written by hand.
        def claim_by_content(record, unclaimed)
          owner = match(record, unclaimed) if respond_to?(:match)
          return unless owner

          unclaimed.delete(owner.title)
          record[:name] = owner[:name]
          owner
        end
      end

      attr_accessor :property_hash

      def initialize(record)
        super
        return unless @property_hash.empty?

        @property_hash = self.class.record?(resource[:name]) || { record_type: self.class.name, ensure: :absent }
      end

      def record_type = @property_hash[:record_type]
      def exists? = ![nil, :absent].include?(@property_hash[:ensure])
      def prefetch = self.class.prefetch(@resource[:name] => @resource)

      def create
        @resource.properties.each { |property| @property_hash[property.name] = property.should if property.should }
        mark_target_modified
        :"#{@resource.type}_created"
      end

      def destroy
        self.ensure = :absent
        :"#{@resource.type}_deleted"
      end

      def flush
        unless @property_hash[:target]
          @property_hash[:target] = @resource.should(:target) || self.class.default_target
          self.class.modified(@property_hash[:target])
        end
        @resource.class.key_attributes.each { |key| @property_hash[key] ||= @resource[key] }
        self.class.flush(@property_hash)
      end

      private

      # A record that moves changes both the file that it leaves and the one that it joins.
      def mark_target_modified
        ([@resource&.should(:target), @property_hash[:target]] - [nil, :absent]).each do |target|
          self.class.modified(target)
        end
      end
    end
  end
end
