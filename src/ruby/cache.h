#pragma once

#include <string>

#include "support/disk_cache.h"

/// The cache on disk of compiled Ruby, compiled templates and type schemas. docs/ruby.md describes it.
namespace bunraku::ruby {

/// The directory to open on first use; empty for no cache.
void choose_cache(std::string path);
/// For a confined process, which must use this directory, or none if it is closed, whatever is chosen later.
void impose_cache(Descriptor directory);

DiskCache& disk_cache();

/// What Bunraku::Bytecode needs.
void define_cache_callbacks();

}  // namespace bunraku::ruby
