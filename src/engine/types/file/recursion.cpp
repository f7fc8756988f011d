#include "engine/types/file/recursion.h"

#include "engine/file_server.h"
#include "engine/run.h"
#include "support/error.h"

namespace bunraku::engine {
namespace {

void add_link_members(RecursionResult& result, const FileSpec& spec) {
  if (!spec.targets.front().starts_with('/')) {
    throw Error("target-relative", "to recurse into a link's target, it must be an absolute path");
  }
  const std::string root = absolute_path(spec.targets.front());
  result.mirrors_target = is_directory(root);
  for (const auto& [relative_path, status] : list_tree(root, spec.tree)) {
    result.members[join_path(spec.path, relative_path)] =
        S_ISDIR(status.st_mode) ? TreeMember{"directory"} : TreeMember{"link", join_path(root, relative_path)};
  }
}

std::optional<FileServer::Tree> list_source(const Resource& file, const FileSpec& spec, const std::string& source) {
  if (FileServer* server = server_for_source(file.run(), source)) {
    return server->list(source, source_options(file, spec), spec.tree);
  }
  const auto root = find_source(file.run(), source, {.follow_links = spec.tree.links.follow_last});
  if (!root) return std::nullopt;
  FileServer::Tree tree{.root = *root};
  if (!S_ISDIR(root->status.st_mode)) return tree;
  for (const auto& [relative_path, status] : list_below(*root, spec.tree)) {
    tree.entries.push_back({relative_path, source_below(*root, relative_path, status)});
  }
  return tree;
}

/// Of several sources that hold the same path, the first wins. Returns whether any source exists.
bool add_source_members(RecursionResult& result, const Resource& file, const FileSpec& spec) {
  bool found = false;
  for (const std::string& source : spec.sources) {
    std::optional<FileServer::Tree> tree = list_source(file, spec, source);
    if (!tree) continue;
    if (!std::exchange(found, true) && tree->root.server != nullptr) result.served_root = tree->root;
    if (!S_ISDIR(tree->root.status.st_mode)) break;
    for (auto& [relative_path, entry] : tree->entries) {
      TreeMember& member = result.members[join_path(spec.path, relative_path)];
      if (!member.source) member.source = std::move(entry);
    }
    if (!spec.all_sources) break;
  }
  return found;
}

bool managed_elsewhere(Run& run, std::string_view path, size_t root_length) {
  for (; path.size() > root_length; path = parent_path(path)) {
    if (run.find("File", path) != nullptr) return true;
  }
  return false;
}

}  // namespace

RecursionResult plan_recursion(const Resource& file, const FileSpec& spec) {
  Run& run = file.run();
  RecursionResult result;
  if (spec.recursion == FileSpec::Recursion::Local) {
    for (const TreeEntry& entry : list_tree(spec.path, spec.tree))
      result.members[join_path(spec.path, entry.relative_path)];
  }
  if (!spec.targets.empty()) add_link_members(result, spec);
  // A source that is missing is a failure, and not an empty directory to match.
  const bool purge = (spec.sources.empty() || add_source_members(result, file, spec)) && spec.purge;
  std::erase_if(result.members, [&](const auto& item) { return managed_elsewhere(run, item.first, spec.path.size()); });
  for (auto& [path, member] : result.members) {
    if (purge && !member.source && member.ensure.empty()) member.ensure = "absent";
  }
  // What a killed run left of some private file must not get the directory's mode or owner, nor be copied.
  std::erase_if(result.members, [](const auto& item) {
    return base_name(item.first).starts_with(kStagingPrefix) && item.second.ensure != "absent";
  });
  return result;
}

}  // namespace bunraku::engine
