#pragma once

#include <functional>
#include <string>

#include "engine/files/path_handle.h"
#include "engine/resource.h"

namespace bunraku::engine {

/// A file resource that removes what a `tidy` found below a directory whose path is `root_length` bytes long. It is
/// reached through no link below that directory, whatever has happened there since.
Resource& make_tidy_removal(Run& run, const std::string& path, size_t root_length,
                            std::function<bool(const FileStatus&)> still_untidy);

/// Whether `path` is, or is a directory above, something that a file resource asks for or copies from its source.
bool is_wanted_by_catalog(Run& run, const std::string& path);

}  // namespace bunraku::engine
