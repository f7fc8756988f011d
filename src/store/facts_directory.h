#pragma once

#include <optional>
#include <string>
#include <vector>

#include "store/store.h"

namespace bunraku {

/// The `.json`, `.yaml` and `.yml` files of a directory, sorted. Throws Error if it is no directory.
std::vector<std::string> facts_files_in(const std::string& directory);

/// Facts that have been through PuppetDB have `$trusted` among them. This moves it to `trusted`.
NodeFacts with_trusted_apart(NodeFacts node);

/// Reads a file as `--facts` does. Its node is the `name` of Puppet's own format, or else the file's name less its
/// ending. The environment is left empty.
NodeFacts read_node_facts(const std::string& path);

/// When the facts in a document of Puppet's own format were gathered, if it says.
std::optional<EpochMillis> facts_timestamp(const Value& document);
/// That time for a file, or else when the file was written.
EpochMillis facts_file_time(const std::string& path);

/// The node that `read_node_facts` would give. Most files need not be parsed for that; one that is invalid has its
/// file's name, so that it fails only the node that needs it.
std::string node_of_facts_file(const std::string& path);

struct ImportedFacts {
  /// Without the nodes of which the store has newer facts.
  std::vector<std::string> nodes;
  size_t failures = 0;
};
/// Stores the facts in each file. An invalid file is logged, and does not stop the others.
ImportedFacts import_facts_files(const Settings& settings, const std::vector<std::string>& paths);

}  // namespace bunraku
