#include "server/confinement/landlock.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "support/error.h"
#include "support/files.h"
#include "support/newer_kernel.h"

namespace bunraku::server {
namespace {

constexpr uint64_t kLandlockRead = kernel::kLandlockReadFile | kernel::kLandlockExecute;
constexpr uint64_t kLandlockReadAndWrite = kLandlockRead | kernel::kLandlockWriteFile | kernel::kLandlockTruncate;
constexpr uint64_t kLandlockEverything = (kernel::kLandlockTruncate << 1) - 1;

long landlock_version() { return syscall(kernel::kLandlockCreateRuleset, nullptr, 0, kernel::kLandlockAskVersion); }

class LandlockRuleset {
 public:
  /// Whatever is in `restricted`, and known to this kernel, is refused unless it is granted.
  explicit LandlockRuleset(uint64_t restricted) : restricted_(restricted) {
    const long version = landlock_version();
    if (version < 2) restricted_ &= ~kernel::kLandlockRefer;
    if (version < 3) restricted_ &= ~kernel::kLandlockTruncate;
    const kernel::LandlockRulesetAttributes attributes{.handled_access = restricted_};
    ruleset_ = Descriptor(static_cast<int>(syscall(kernel::kLandlockCreateRuleset, &attributes, sizeof attributes, 0)));
    if (!ruleset_) throw system_failure("create", "a Landlock ruleset");
  }

  void grant(const Descriptor& file, uint64_t rights, std::string_view path) {
    const kernel::LandlockPathBeneath rule{.allowed_access = rights & restricted_, .parent = file.get()};
    if (syscall(kernel::kLandlockAddRule, ruleset_.get(), kernel::kLandlockRulePathBeneath, &rule, 0) != 0) {
      throw system_failure("add a Landlock rule for", path);
    }
  }

  void grant_everywhere(uint64_t rights) {
    if ((rights & restricted_) != 0) grant(Descriptor(open("/", O_PATH | O_CLOEXEC)), rights, "/");
  }

  void enforce() {
    if (syscall(kernel::kLandlockRestrictSelf, ruleset_.get(), 0) != 0)
      throw system_failure("enforce", "Landlock's rules");
  }

 private:
  uint64_t restricted_;
  Descriptor ruleset_;
};

}  // namespace

bool kernel_has_landlock() { return landlock_version() >= 1; }

// A ruleset must restrict something, and forbids moving files between directories unless it grants that.
void isolate_from_other_processes() {
  LandlockRuleset ruleset(kernel::kLandlockMakeBlock | kernel::kLandlockRefer);
  ruleset.grant_everywhere(kernel::kLandlockRefer);
  ruleset.enforce();
}

LandlockRules::LandlockRules(ProtectedPaths paths) : paths_(std::move(paths)) {
  split_.try_emplace("/");
  for (const std::string& above : ancestors_of({paths_.hidden, paths_.published, paths_.configuration_files})) {
    split_.try_emplace(above);
  }
}

bool LandlockRules::splits_store_directory() const {
  return !paths_.store.empty() && split_.contains(std::string(parent_path(paths_.store)));
}

/// A link needs no grant, since only what it leads to is checked.
LandlockRules::Entries LandlockRules::entries_to_grant(const std::string& directory) {
  const std::optional<FileStamp> stamp = FileStamp::of(directory);
  split_[directory] = stamp && stamp->is_recent() ? FileStamp() : stamp;
  Entries entries;
  if (access(directory.c_str(), R_OK) != 0) return entries;
  for (const std::string& name : list_directory(directory)) {
    std::string path = join_path(directory, name);
    if (split_.contains(path) || (is_within_any(path, paths_.hidden) && !is_within_any(path, paths_.published)))
      continue;
    struct stat status{};
    if (lstat(path.c_str(), &status) == 0 && !S_ISLNK(status.st_mode)) entries.emplace(std::move(path), status.st_ino);
  }
  return entries;
}

uint64_t LandlockRules::rights_for(const std::string& path, mode_t mode) const {
  if (!paths_.store.empty() && path.starts_with(paths_.store) && S_ISREG(mode)) return kLandlockReadAndWrite;
  const bool read_only = is_within_any(path, paths_.published) || is_within_any(path, paths_.configuration_files);
  return read_only || !S_ISDIR(mode) ? kLandlockRead : kLandlockEverything;
}

void LandlockRules::enforce() {
  LandlockRuleset ruleset(kLandlockEverything);
  ruleset.grant_everywhere(kernel::kLandlockReadDirectory);
  for (const auto& [directory, stamp] : split_) granted_.merge(entries_to_grant(directory));
  for (const auto& [path, inode] : granted_) {
    const Descriptor file(open(path.c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC));
    struct stat status{};
    if (file && fstat(file.get(), &status) == 0) ruleset.grant(file, rights_for(path, status.st_mode), path);
  }
  ruleset.enforce();
}

bool LandlockRules::outdated() {
  return std::ranges::any_of(split_, [&](const auto& directory) {
    if (FileStamp::of(directory.first) == directory.second) return false;
    const Entries entries = entries_to_grant(directory.first);
    return !std::includes(granted_.begin(), granted_.end(), entries.begin(), entries.end());
  });
}

}  // namespace bunraku::server
