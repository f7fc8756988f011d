#pragma once

#include <string>
#include <vector>

#include "store/store.h"

namespace bunraku {

/// The `.json`, `.yaml` and `.yml` files of a folder, sorted. Throws Error if it is no folder.
std::vector<std::string> facts_files_in(const std::string& folder);

/// Reads a file as `--facts` does. Its node is the `name` of Puppet's own format, or else the file's name less its
/// ending. The environment is left empty.
NodeFacts read_node_facts(const std::string& path);

}  // namespace bunraku
