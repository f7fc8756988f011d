#include "deploy/change.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "environment/kept_trees.h"
#include "support/directories.h"
#include "support/error.h"
#include "support/file_lock.h"
#include "support/files.h"
#include "support/mounts.h"

namespace bunraku {
namespace {

std::string nearest_directory(std::string path) {
  while (!is_directory(path)) path = std::string(parent_path(path));
  return path;
}

/// A rename cannot cross from one mount to another, even of the same file system.
bool on_same_mount(const std::string& a, const std::string& b) {
  const auto place_of = [](const std::string& path) {
    const Descriptor directory = open_file(path, O_PATH, "examine");
    return std::pair(mount_id_of(directory.get()), open_file_status(directory.get(), "examine", path).st_dev);
  };
  return place_of(a) == place_of(b);
}

}  // namespace

Descriptor lock_for_deploy(const std::string& path) {
  return lock_directory(path, fmt::format("waiting for another deploy in {}", path));
}

Change::Change(std::string root)
    : root_(std::move(root)), lock_(lock_for_deploy(root_)), state_(deploy_state_directory(root_)) {
  recover_tree(root_);
  discard_unleased_trees(root_);
  if (path_exists(state_path("staging"))) stage(state_path("staging"));
}

Change::~Change() {
  scratches_.clear();
  // This succeeds only after a first deploy that failed, which must leave no trace.
  rmdir(state_.c_str());
}

std::string Change::state_path(std::string_view name) const { return join_path(state_, name); }

std::string Change::stage(const std::string& target) {
  const std::string directory = nearest_directory(std::string(parent_path(target)));
  auto scratch =
      std::ranges::find_if(scratches_, [&](const auto& one) { return on_same_mount(one->path(), directory); });
  if (scratch == scratches_.end()) {
    const bool usual = on_same_mount(nearest_directory(state_), directory);
    scratches_.push_back(std::make_unique<Scratch>(usual ? state_path("staging") : directory + "/.bunraku-staging"));
    scratch = scratches_.end() - 1;
  }
  return join_path((*scratch)->path(), std::to_string(staged_++));
}

void Change::replace(const std::string& staged, const std::string& target) {
  moves_.push_back({staged, target, stage(target)});
}

void Change::remove(const std::string& target) {
  replace("", target);
  removed_.insert(target);
}

void Change::write(const std::string& target, std::string_view text) {
  const std::string staged = stage(target);
  const Descriptor file = create_file(staged);
  write_all(file.get(), text, target);
  if (fsync(file.get()) != 0) throw system_failure("write", target);
  replace(staged, target);
}

bool Change::holds(const std::string& path) const {
  for (std::string_view above = path; above.size() > 1; above = parent_path(above)) {
    if (removed_.contains(above)) return false;
  }
  return entry_exists(path);
}

void Change::commit() {
  if (moves_.empty()) return;
  // The directory may be, or become, part of somebody's repository.
  if (const std::string ignore = state_path(".gitignore"); !path_exists(ignore)) {
    make_directories(state_);
    write_new_file(ignore, "*\n");
  }
  try {
    change_tree(root_, moves_);
  } catch (const Error& error) {
    // After any other error the old files may still be in there, waiting to be put back.
    if (error.name() != errors::kDeployFailed) {
      for (const auto& scratch : scratches_) scratch->abandon();
    }
    throw;
  }
  moves_.clear();
}

}  // namespace bunraku
