#include "store/facts_folder.h"

#include "facts/facts.h"
#include "support/error.h"
#include "support/files.h"

namespace bunraku {

std::vector<std::string> facts_files_in(const std::string& folder) {
  if (!is_directory(folder)) throw Error("facts-folder-missing", "{} is not a folder of facts files", folder);
  std::vector<std::string> paths;
  for (const std::string& name : list_directory(folder)) {
    const bool is_data = name.ends_with(".json") || name.ends_with(".yaml") || name.ends_with(".yml");
    if (is_data && !name.starts_with('.')) paths.push_back(join_path(folder, name));
  }
  return paths;
}

NodeFacts read_node_facts(const std::string& path) {
  Facts facts = Facts::from_file(path);
  const std::string_view file = base_name(path);
  NodeFacts read{.node = facts.node_name().empty() ? std::string(file.substr(0, file.rfind('.'))) : facts.node_name(),
                 .facts = facts.all()};
  // What has been through PuppetDB has `$trusted` among its facts.
  if (const Value* trusted = facts.find("trusted"); trusted != nullptr && trusted->is_hash()) {
    read.trusted = *trusted;
    Hash rest = read.facts.as_hash();
    rest.erase("trusted");
    read.facts = Value::hash(std::move(rest));
  }
  return read;
}

}  // namespace bunraku
