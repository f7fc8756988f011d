#pragma once

#include <string>

namespace bunraku {

/// Unpacks a module's .tar.gz so that `directory`, which must not exist, is the one that holds its metadata.json. It
/// also uses DIRECTORY.all meanwhile. Only files and directories are made: links and devices are skipped with a
/// warning. Throws Error for a path that leads outside, and beyond 2 GiB or 200,000 entries.
void unpack_module(const std::string& archive, const std::string& directory);

}  // namespace bunraku
