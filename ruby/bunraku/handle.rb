# frozen_string_literal: true

module Bunraku
  # What a type, a Deferred or a version range holds in place of the program's value. Modules make deep copies with
  # Marshal, so a handle goes through it as rich data.
  class Handle
    def _dump(_depth) = Marshal.dump(Native.to_rich_data(self, 'a value given to Marshal'))
    def self._load(text) = Native.from_rich_data(Marshal.load(text)).native_form.last # rubocop:disable Security/MarshalLoad
  end
end
