#include "classify/storage.h"

#include <dirent.h>

#include <algorithm>
#include <cerrno>
#include <memory>

#include "support/digest.h"
#include "support/error.h"
#include "support/files.h"
#include "support/path_map.h"
#include "support/ranges.h"
#include "support/stack_guard.h"
#include "support/text.h"

namespace bunraku::inventory {
namespace {

std::optional<FileStamp> lasting_stamp(const std::string& path) {
  const std::optional<FileStamp> stamp = FileStamp::of(path);
  return stamp && !stamp->is_recent() ? stamp : std::nullopt;
}

struct DirectoryContents {
  std::vector<std::string> files;
  std::vector<std::string> directories;
};

/// In the file system's order. Links are followed, and hidden names, such as an editor's locks, left out.
DirectoryContents read_inventory_directory(const std::string& path) {
  const std::unique_ptr<DIR, int (*)(DIR*)> directory(opendir(resolved_path(path).c_str()), closedir);
  if (directory == nullptr) throw system_failure("list", path);
  DirectoryContents contents;
  for (errno = 0; const dirent* entry = readdir(directory.get()); errno = 0) {
    const std::string_view name = entry->d_name;
    if (name.starts_with('.') || name == "CVS" || name == "SCCS") continue;
    if (entry->d_type == DT_DIR || (entry->d_type != DT_REG && is_directory(join_path(path, name)))) {
      contents.directories.emplace_back(name);
    } else if (name.ends_with(".yml") || name.ends_with(".yaml")) {
      contents.files.emplace_back(name);
    }
  }
  if (errno != 0) throw system_failure("list", path);
  return contents;
}

}  // namespace

Storage::Storage(Config config)
    : config_(std::move(config)),
      nodes_{.root = config_.nodes_directory(), .holds_nodes = true},
      classes_{.root = config_.classes_directory()} {
  if (config_.storage_type != "yaml_fs") {
    throw Error("inventory-storage-unsupported", "the storage type {} is not supported, only yaml_fs",
                config_.storage_type)
        .note("an inventory is a directory: check a git repository out, and name that");
  }
  if (is_within(nodes_.root, classes_.root) || is_within(classes_.root, nodes_.root)) {
    throw Error(errors::kInventoryConfig, "the directories of nodes and classes overlap: {} and {}", nodes_.root,
                classes_.root);
  }
}

Storage::Tree& Storage::listed(Tree& tree) {
  if (tree.round == round_) return tree;
  const auto unchanged = [](const Directory& directory) {
    return directory.stamp && directory.stamp == FileStamp::of(directory.path);
  };
  if (tree.directories.empty() || !std::ranges::all_of(tree.directories, unchanged)) list_again(tree);
  tree.round = round_;
  return tree;
}

void Storage::list_again(Tree& tree) {
  Tree fresh{.root = tree.root, .holds_nodes = tree.holds_nodes};
  if (is_directory(tree.root)) {
    std::vector<FileStamp> ancestors;
    scan_directory(fresh, "", ancestors);
  } else if (tree.holds_nodes || config_.classes_uri != Config().classes_uri) {
    // Git keeps no empty directories, so only that of classes may be absent, and only under its usual name.
    throw Error(errors::kInventoryNoDirectory, "there is no directory {}", tree.root)
        .note("an inventory is a directory that holds nodes/ and classes/");
  }
  if (!config_.directory_order) {
    std::sort(fresh.order.begin(), fresh.order.end(), [](const File* a, const File* b) { return a->name < b->name; });
  }
  size_t kept = 0;
  for (File* file : fresh.order) {
    const auto old = tree.files.find(file->name);
    if (old == tree.files.end() || old->second.path != file->path) continue;
    *file = std::move(old->second);
    ++kept;
  }
  if (kept != fresh.files.size() || kept != tree.files.size()) ++edition_;
  tree = std::move(fresh);
}

void Storage::scan_directory(Tree& tree, const std::string& relative, std::vector<FileStamp>& ancestors) const {
  check_stack();
  const std::string path = relative.empty() ? tree.root : join_path(tree.root, relative);
  const std::optional<FileStamp> stamp = FileStamp::of(path);
  if (!stamp) throw system_failure("list", path);
  const auto same = [&](const FileStamp& other) {
    return other.device == stamp->device && other.inode == stamp->inode;
  };
  if (std::ranges::any_of(ancestors, same)) {
    throw Error("inventory-link-loop", "the link {} leads back to a directory that holds it", path);
  }
  tree.directories.push_back({path, stamp->is_recent() ? std::nullopt : stamp});
  const DirectoryContents contents = read_inventory_directory(path);
  for (const std::string& name : contents.files) add_file(tree, relative, name);
  ancestors.push_back(*stamp);
  for (const std::string& name : contents.directories) scan_directory(tree, join_path(relative, name), ancestors);
  ancestors.pop_back();
}

void Storage::add_file(Tree& tree, const std::string& relative, std::string_view file_name) const {
  const std::string_view stem = file_name.substr(0, file_name.rfind('.'));
  const bool composed = !tree.holds_nodes || (config_.compose_node_name && !relative.starts_with('_'));
  std::string name(stem);
  if (composed && !relative.empty()) {
    name = replace_all(!tree.holds_nodes && stem == "init" ? relative : join_path(relative, stem), "/", ".");
  }
  const std::string path = join_path(tree.root, join_path(relative, file_name));
  const auto [entry, added] = tree.files.try_emplace(name);
  if (!added) {
    throw Error("inventory-duplicate-name", "two files define the {} '{}'", tree.holds_nodes ? "node" : "class", name)
        .at(location_at_line(path, 1))
        .note("this is the other", location_at_line(entry->second.path, 1));
  }
  // reclass gives the nodes of the top directory a leading ./ unless it composes names.
  const std::string path_name = join_path(relative.empty() && !config_.compose_node_name ? "." : relative, stem);
  entry->second = {.name = name, .path = path, .path_name = path_name};
  tree.order.push_back(&entry->second);
}

Storage::File* Storage::find(Tree& tree, std::string_view name) { return find_value(listed(tree).files, name); }

Storage::File& Storage::require_node(std::string_view name) {
  if (File* file = find_node(name)) return *file;
  throw Error(errors::kNodeNotFound, "there is no node '{}' in {}", name, nodes_.root).suggest(name, names_of(nodes()));
}

std::string_view Storage::text(File& file) {
  if (file.round != round_ && (!file.stamp || file.stamp != FileStamp::of(file.path))) {
    const std::optional<FileStamp> stamp = lasting_stamp(file.path);
    std::string text = read_text_file(file.path);
    if (file.source == 0 || text != source_text(file.source)) {
      edition_ += file.source != 0 ? 1 : 0;
      file.source = add_source(file.path, std::move(text), Quoting::Secret);
      file.entity = {};
    }
    file.stamp = stamp;
  }
  file.round = round_;
  return source_text(file.source);
}

const Ref<const Entity>& Storage::entity(File& file) {
  if (file.round != round_) text(file);
  if (!file.entity) {
    const bool is_index =
        file.path_name.ends_with("/init") && replace_all(parent_path(file.path_name), "/", ".") == file.name;
    file.entity = Entity::parse(file.source, file.name, is_index, config_);
  }
  return file.entity;
}

uint64_t Storage::edition() {
  for (Tree* tree : {&nodes_, &classes_}) {
    for (File* file : listed(*tree).order) {
      // Whoever needs the file will meet the error.
      if (file->source != 0 && !succeeds([&] { text(*file); })) ++edition_;
    }
  }
  return edition_;
}

const std::string& Storage::classes_digest() {
  if (digest_round_ == round_) return classes_digest_;
  Digest digest(Digest::Algorithm::Sha256);
  const auto add = [&](std::string_view part) { digest.update(fmt::format("{}:{}", part.size(), part)); };
  add(config_.text);
  for (File* file : classes()) {
    add(file->name);
    add(text(*file));
  }
  classes_digest_ = digest.finish_hex();
  digest_round_ = round_;
  return classes_digest_;
}

std::vector<std::string> names_of(const std::vector<Storage::File*>& files) {
  return strings_of(files, &Storage::File::name);
}

}  // namespace bunraku::inventory
