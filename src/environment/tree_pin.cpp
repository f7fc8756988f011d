#include "environment/tree_pin.h"

#include <algorithm>

#include "environment/deploy_gate.h"
#include "environment/tree_change.h"
#include "support/error.h"

namespace bunraku {
namespace {

Descriptor enter_deployed_tree(const std::string& root) {
  const std::string path = deploy_gate::path_in(deploy_state_folder(root));
  while (true) {
    Descriptor gate(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    // Without locks, as on some network file systems, the stamp still tells a reader of a change.
    if (!gate || !deploy_gate::lock(gate, F_OFD_SETLKW, F_RDLCK, deploy_gate::kEntrance, 2)) return Descriptor();
    deploy_gate::lock(gate, F_OFD_SETLK, F_UNLCK, deploy_gate::kEntrance);
    if (!deploy_gate::unfinished(gate)) return gate;
    gate = Descriptor();
    recover_tree(root);
  }
}

}  // namespace

std::string deploy_stamp(const std::string& root) {
  struct stat status{};
  if (stat(deploy_gate::path_in(deploy_state_folder(root)).c_str(), &status) != 0 || status.st_size == 0) return "";
  return fmt::format("{}:{}:{}.{}", status.st_ino, status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

void TreePin::add(const std::string& root) {
  if (std::any_of(trees_.begin(), trees_.end(), [&](const Tree& tree) { return tree.root == root; })) return;
  Descriptor gate = enter_deployed_tree(root);
  trees_.push_back({root, deploy_stamp(root), std::move(gate)});
}

bool TreePin::hold() {
  for (Tree& tree : trees_) {
    if (!tree.gate && !tree.stamp.empty()) tree.gate = enter_deployed_tree(tree.root);
  }
  if (current()) return true;
  release();
  return false;
}

void TreePin::release() {
  for (Tree& tree : trees_) tree.gate = Descriptor();
}

bool TreePin::current() const {
  return std::all_of(trees_.begin(), trees_.end(),
                     [](const Tree& tree) { return deploy_stamp(tree.root) == tree.stamp; });
}

void TreePin::verify() const {
  if (!current()) throw Error("tree-replaced", "new code was deployed while the old was being read; try again");
}

}  // namespace bunraku
