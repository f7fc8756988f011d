# frozen_string_literal: true

# The glue between the program and the API in `Puppet`. `Bunraku::Native` holds the program's callbacks.
module Bunraku
  ROOT = __dir__

  # Declares constants of `owner` that load, on first use, from files in `folder` of this tree.
  def self.autoloads(owner, folder, files)
    files.each { |name, file| owner.autoload(name, File.expand_path("#{folder}/#{file}.rb", ROOT)) }
  end
end
