#include "environment/module_locks.h"

#include "support/error.h"
#include "support/files.h"
#include "support/ranges.h"
#include "support/text.h"

namespace bunraku {
namespace {

std::string describe_unlocked_copy(const Module& copy) {
  if (const std::string commit = checked_out_commit(copy.path()); !commit.empty()) {
    return fmt::format("is at commit {:.12}", commit);
  }
  return copy.version().empty() ? "has no version" : "is version " + copy.version();
}

}  // namespace

ModuleLocks::ModuleLocks(const std::vector<Root>& roots, const std::vector<std::string>& module_path,
                         std::vector<std::string> vendor_directories)
    : module_path_(module_path), vendor_directories_(std::move(vendor_directories)) {
  for (const auto& [root, only_on_path] : roots) {
    auto lock = read_lock_file(join_path(root, kLockFileName));
    if (!lock) continue;
    for (LockedModule& locked : *lock) {
      locked.directory = absolute_path(locked.directory, root);
      const bool module =
          is_module_name(locked.name) && (!(locked.placed || only_on_path) || contains(module_path_, locked.directory));
      if (module && find(locked.name) == nullptr) entries_.push_back(std::move(locked));
    }
  }
}

const LockedModule* ModuleLocks::find(std::string_view name) const {
  return find_where(entries_, [&](const LockedModule& locked) { return locked.name == name; });
}

Module ModuleLocks::locked_copy(const LockedModule& locked) const {
  std::vector<Module> others;
  for (const std::string& directory : module_path_) {
    Module copy(locked.name, join_path(directory, locked.name));
    if (contains(vendor_directories_, directory) || !is_directory(copy.path())) continue;
    if (is_locked_copy(locked, copy.path())) return copy;
    others.push_back(std::move(copy));
  }
  Error error("module-not-deployed", "module '{}' is locked at {}, which is not deployed: run 'bunraku deploy' in {}",
              locked.name, locked.describe(), parent_path(locked.location.path()));
  for (const Module& copy : others) error.note(fmt::format("{} {}", copy.path(), describe_unlocked_copy(copy)));
  if (!contains(module_path_, locked.directory))
    error.note(fmt::format("it deploys to {}, which is not on the module path", locked.directory));
  throw error.note("it is locked here", locked.location);
}

}  // namespace bunraku
