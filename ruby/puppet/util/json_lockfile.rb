# frozen_string_literal: true

module Puppet
  module Util
    # A lock whose file holds JSON.
    class JsonLockfile < Lockfile
      def lock(data = nil) = super(Json.dump(data))
      def lock_data = Json.load_file_if_valid(file_path)
    end
  end
end
