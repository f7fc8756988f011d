# frozen_string_literal: true

module Bunraku
  # In a preview, a path into the checkout means the tree that is being compiled, in what Ruby opens by itself too.
  module MappedPaths
    READERS = {
      IO => %i[binread foreach read readlines],
      File => %i[directory? exist? file? new open readable? size size? stat zero?],
      Dir => %i[[] children each_child entries exist? foreach glob]
    }.freeze

    # Descriptors, pipes and paths that are relative to something else are left as they are.
    def self.resolve(path)
      name = path.respond_to?(:to_path) && !path.is_a?(IO) ? path.to_path : path
      name.is_a?(String) && name.start_with?('/') && !name.include?("\0") ? Native.resolved_path(name) : path
    end

    READERS.each do |owner, names|
      readers = Module.new do
        names.each do |name|
          define_method(name) { |path, *rest, &block| super(MappedPaths.resolve(path), *rest, &block) }
          ruby2_keywords name
        end
      end
      owner.singleton_class.prepend(readers)
    end
  end
end
