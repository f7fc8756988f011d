#pragma once

#include "engine/resource.h"

namespace bunraku::engine {

/// A file resource for something that was found below a folder whose path is `root_length` bytes long. It is reached
/// through no link below that folder, whatever has happened there since.
Resource& make_tree_member(Run& run, CatalogResource declaration, size_t root_length);

}  // namespace bunraku::engine
