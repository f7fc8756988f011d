#include "environment/code_version.h"

#include <unistd.h>

#include <algorithm>

#include "environment/deploy_gate.h"
#include "environment/kept_trees.h"
#include "environment/tree_change.h"
#include "support/error.h"
#include "support/text.h"

namespace bunraku {
namespace {

constexpr std::string_view kVersionSeparator{"\0", 1};

}  // namespace

std::string gate_stamp(const std::string& gate) {
  struct stat status{};
  if (stat(gate.c_str(), &status) != 0) return errno == EACCES ? std::string(kHiddenStamp) : "";
  if (status.st_size == 0) return "";
  return fmt::format("{}-{}-{}.{}", status.st_size, status.st_ino, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

std::string deploy_stamp(const std::string& root) {
  return gate_stamp(deploy_gate::path_in(deploy_state_directory(root)));
}

bool TreeVersion::current() const {
  return stamp == kHiddenStamp || (deploy_stamp(root) == stamp && access(root.c_str(), F_OK) == 0);
}

std::optional<std::string> TreeVersion::find_kept() const {
  std::optional<std::string> kept = find_kept_tree(root, stamp);
  return kept ? kept : find_kept_tree(removed_tree_path(root), stamp);
}

std::string CodeVersion::text() const {
  std::string text = directory + '\0';
  for (const TreeVersion& tree : trees) text += tree.root + '\0' + tree.stamp + '\0';
  return text + '.';
}

CodeVersion CodeVersion::parse(std::string_view text) {
  const std::vector<std::string_view> fields = split(text, kVersionSeparator);
  CodeVersion version{.directory = std::string(fields.empty() ? "" : fields[0])};
  for (size_t i = 1; i + 2 < fields.size(); i += 2) {
    version.trees.push_back({std::string(fields[i]), std::string(fields[i + 1])});
  }
  return version;
}

bool CodeVersion::current() const { return std::ranges::all_of(trees, &TreeVersion::current); }

VersionLease::VersionLease(const TreeVersion& version)
    : lock_(deploy_gate::open_lease_file(version.root, version.stamp)) {
  // Without the lock nothing is kept, and the stamp still stops a run from going on with another version.
  if (!lock_ || !deploy_gate::lock(lock_, F_OFD_SETLK, F_RDLCK, deploy_gate::lease_byte(version.stamp))) return;
  // A deploy looks for leases last after it has closed the entrance.
  const Descriptor gate = deploy_gate::open_to_read(deploy_state_directory(version.root));
  const bool closing = gate && deploy_gate::is_locked(gate, F_RDLCK, deploy_gate::kEntrance);
  too_late_ = version.stamp != kHiddenStamp && (closing || !version.current()) && !version.find_kept();
}

std::vector<VersionLease> lease_version(const CodeVersion& version) {
  return {version.trees.begin(), version.trees.end()};
}

}  // namespace bunraku
