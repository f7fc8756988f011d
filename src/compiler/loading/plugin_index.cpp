#include "compiler/loading/plugin_index.h"

#include <algorithm>

#include "support/files.h"
#include "support/input_log.h"
#include "support/ranges.h"
#include "support/text.h"

namespace bunraku {

PluginIndex::PluginIndex(const std::vector<std::string>& directories) {
  for (size_t rank = 0; rank < directories.size(); ++rank) {
    for (const std::string& name : list_directory(directories[rank])) {
      if (name.ends_with(".rb"))
        files_.try_emplace(name.substr(0, name.size() - 3), File{join_path(directories[rank], name), rank});
    }
  }
}

const PluginIndex::File* PluginIndex::find(std::string_view name) const { return find_value(files_, name); }

std::vector<std::string> PluginIndex::names() const {
  return strings_of(files_, [&](const auto& entry) { return entry.first; });
}

std::string path_for_name(std::string_view directory, std::string_view name, std::string_view extension) {
  if (!std::ranges::all_of(name, [](char c) { return is_word(c) || c == ':' || c == '-'; })) return "";
  return join_path(directory, replace_all(name, "::", "/")).append(extension);
}

void list_names_below(const std::string& directory, std::string_view extension, const std::string& prefix,
                      std::vector<std::string>& out) {
  const InputLog::Passing passing;
  constexpr size_t kLongestPrefix = 200;  // Links can make a loop of directories.
  for (const std::string& entry : list_directory(directory)) {
    if (entry.ends_with(extension)) {
      out.push_back(prefix + entry.substr(0, entry.size() - extension.size()));
    } else if (prefix.size() < kLongestPrefix) {
      list_names_below(join_path(directory, entry), extension, prefix + entry + "::", out);
    }
  }
}

}  // namespace bunraku
