# frozen_string_literal: true

module Puppet
  module Pops
    # Rich values as plain data, in the form that catalogs use.
    module Serialization
      # Makes plain data.
      class ToDataConverter
        def self.convert(value, options = {}) = new(options).convert(value)

        def initialize(options = {})
          @rich = options[:rich_data] != false
          @subject = options[:message_prefix] || 'a value'
        end

        def convert(value)
          @rich ? Bunraku::Native.to_rich_data(value, @subject) : Bunraku::Native.to_stringified_data(value, @subject)
        end
      end

      # Makes text of whatever is not plain data.
      class ToStringifiedConverter < ToDataConverter
        def initialize(options = {}) = super(options.merge(rich_data: false))
      end

      # Makes rich values again.
      class FromDataConverter
        def self.convert(data, _options = {}) = Bunraku::Native.from_rich_data(data)
      end
    end
  end
end
