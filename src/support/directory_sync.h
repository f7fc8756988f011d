#pragma once

#include <string>

namespace bunraku {

/// Waits until the names in a directory are on disk, unless its file system has no way to. Throws Error.
void sync_directory(const std::string& path);

}  // namespace bunraku
