# frozen_string_literal: true

module Bunraku
  module Specs
    # A suite loads its support files for every example. So their `require` of a part of Puppet that we lack is passed
    # over, and only an example that names one of that part's constants fails.
    module SupportFiles
      # A file that rescues the error may be asking whether the part is there.
      def self.can_do_without?(error, path)
        return false unless path && MissingAPI.named_by(error) && !RSpec.current_example

        path.start_with?("#{File.realpath('.')}/spec/") && !path.end_with?('_spec.rb') &&
          !path.include?('/spec/fixtures/') && !File.binread(path).include?('LoadError')
      end

      private

      def require(feature)
        super
      rescue LoadError => e
        asker = caller_locations.find { |frame| frame.absolute_path != __FILE__ }
        raise unless Libraries::OURS.match?(feature.to_s) && SupportFiles.can_do_without?(e, asker&.absolute_path)

        false
      end
    end
  end
end
