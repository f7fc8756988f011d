#include "environment/tree_pin.h"

#include <unistd.h>

#include <algorithm>

#include "environment/deploy_gate.h"
#include "environment/kept_trees.h"
#include "environment/tree_change.h"
#include "support/error.h"
#include "support/files.h"
#include "support/ranges.h"
#include "support/text.h"

namespace bunraku {
namespace {

Descriptor enter_deployed_tree(const std::string& root, const std::string& gate_path) {
  while (true) {
    Descriptor gate(open(gate_path.c_str(), O_RDONLY | O_CLOEXEC));
    // Without locks, as on some network file systems, the stamp still tells a reader of a change.
    if (!gate || !deploy_gate::lock(gate, F_OFD_SETLKW, F_RDLCK, deploy_gate::kEntrance, 2)) return Descriptor();
    deploy_gate::lock(gate, F_OFD_SETLK, F_UNLCK, deploy_gate::kEntrance);
    if (!deploy_gate::unfinished(gate)) return gate;
    gate = Descriptor();
    const PathRedirect none(nullptr);
    recover_tree(root);
  }
}

Error version_gone(const std::string& root) {
  return {"code-version-gone",
          "new code has been deployed in {}, and the version that this run began with is no longer kept; run again",
          root};
}

}  // namespace

std::optional<std::string_view> TreePin::Tree::below(std::string_view path) const {
  if (is_within(path, version.root)) return path.substr(version.root.size());
  if (!real_root.empty() && is_within(path, real_root)) return path.substr(real_root.size());
  return std::nullopt;
}

bool TreePin::Tree::is_intact() const { return replaced ? access(kept.c_str(), F_OK) == 0 : version.current(); }

void TreePin::add(const std::string& root) {
  if (std::ranges::any_of(trees_, [&](const Tree& tree) { return tree.version.root == root; })) return;
  Tree tree{.version = {.root = root}, .gate_path = deploy_gate::path_in(deploy_state_directory(root))};
  tree.gate = enter_deployed_tree(root, tree.gate_path);
  tree.version.stamp = gate_stamp(tree.gate_path);
  trees_.push_back(std::move(tree));
}

void TreePin::add(const TreeVersion& version) {
  add(version.root);
  Tree& tree = trees_.back();
  if (tree.version.stamp == version.stamp && access(version.root.c_str(), F_OK) == 0) return;
  tree.gate = Descriptor();
  tree.version = version;
  tree.replaced = true;
  tree.kept = version.find_kept().value_or("");
  if (tree.kept.empty()) throw version_gone(version.root);
}

std::vector<TreeVersion> TreePin::versions() const { return vector_of<TreeVersion>(trees_, &Tree::version); }

bool TreePin::hold() {
  for (Tree& tree : trees_) {
    if (tree.gate || tree.replaced || tree.version.stamp.empty()) continue;
    tree.gate = enter_deployed_tree(tree.version.root, tree.gate_path);
  }
  if (current()) return true;
  release();
  return false;
}

void TreePin::release() {
  for (Tree& tree : trees_) tree.gate = Descriptor();
}

bool TreePin::current() const { return std::ranges::all_of(trees_, &Tree::is_intact); }

void TreePin::verify() const {
  if (!current()) throw Error(errors::kTreeReplaced, "new code was deployed while the old was being read; try again");
}

void TreePin::lease() { leases_ = lease_version({.trees = versions()}); }

void TreePin::follow() {
  verify();
  release();
  following_ = true;
  for (Tree& tree : trees_) tree.real_root = real_path_of(tree.version.root).value_or("");
}

bool TreePin::reads_kept() const { return std::ranges::any_of(trees_, &Tree::replaced); }

/// The innermost, where one root holds another. None for a path that is in a kept version already.
const TreePin::Tree* TreePin::replaced_tree_of(const std::string& path) const {
  const Tree* found = nullptr;
  for (const Tree& tree : trees_) {
    if (!tree.replaced) continue;
    if (!tree.kept.empty() && is_within(path, tree.kept)) return nullptr;
    if (tree.below(path) && (found == nullptr || tree.version.root.size() > found->version.root.size())) found = &tree;
  }
  if (found != nullptr && found->kept.empty()) throw version_gone(found->version.root);
  return found;
}

std::string TreePin::lasting_path(const std::string& path) const {
  const Tree* tree = replaced_tree_of(path);
  return tree == nullptr ? path : tree->kept + std::string(tree->below(path).value_or(""));
}

std::string TreePin::locate(const std::string& path) {
  const Tree* tree = replaced_tree_of(path);
  if (tree == nullptr) return path;
  // Nobody is to see a stand-in, by itself or in a listing, since it could be copied as a link.
  const std::string_view rest = without_prefix(tree->below(path).value_or(""), "/");
  const bool untouched = rest.empty() || is_stand_in(tree->version.root, tree->kept, rest.substr(0, rest.find('/')));
  return untouched ? path : lasting_path(path);
}

/// A deploy keeps a version before it changes the stamp, and changes the stamp before it moves anything.
void TreePin::refresh(const std::string& path) {
  if (!following_) return;
  for (Tree& tree : trees_) {
    if (!tree.below(path) || (tree.replaced ? tree.is_intact() : gate_stamp(tree.gate_path) == tree.version.stamp))
      continue;
    tree.replaced = true;
    tree.kept = tree.version.find_kept().value_or("");
  }
}

void TreePin::restore_paths(std::string& text) const {
  for (const Tree& tree : trees_) {
    if (!tree.kept.empty()) text = replace_all(text, tree.kept, tree.version.root);
  }
}

}  // namespace bunraku
