#include "server/confinement/landlock.h"

#include <fcntl.h>
#include <linux/landlock.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>

#include "support/error.h"
#include "support/files.h"

namespace bunraku::server {
namespace {

/// Debian 12's headers are older than this right.
constexpr uint64_t kLandlockTruncate = 1ULL << 14;
constexpr uint64_t kLandlockRead = LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_EXECUTE;
constexpr uint64_t kLandlockReadAndWrite = kLandlockRead | LANDLOCK_ACCESS_FS_WRITE_FILE | kLandlockTruncate;
constexpr uint64_t kLandlockEverything = (kLandlockTruncate << 1) - 1;

long landlock_version() { return syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION); }

class LandlockRuleset {
 public:
  /// Whatever is in `restricted`, and known to this kernel, is refused unless it is granted.
  explicit LandlockRuleset(uint64_t restricted) : restricted_(restricted) {
    const long version = landlock_version();
    if (version < 2) restricted_ &= ~LANDLOCK_ACCESS_FS_REFER;
    if (version < 3) restricted_ &= ~kLandlockTruncate;
    const landlock_ruleset_attr attributes{.handled_access_fs = restricted_};
    ruleset_ = Descriptor(static_cast<int>(syscall(SYS_landlock_create_ruleset, &attributes, sizeof attributes, 0)));
    if (!ruleset_) throw system_failure("create", "a Landlock ruleset");
  }

  void grant(const Descriptor& file, uint64_t rights, std::string_view path) {
    const landlock_path_beneath_attr rule{.allowed_access = rights & restricted_, .parent_fd = file.get()};
    if (syscall(SYS_landlock_add_rule, ruleset_.get(), LANDLOCK_RULE_PATH_BENEATH, &rule, 0) != 0) {
      throw system_failure("add a Landlock rule for", path);
    }
  }

  void grant_everywhere(uint64_t rights) {
    if ((rights & restricted_) != 0) grant(Descriptor(open("/", O_PATH | O_CLOEXEC)), rights, "/");
  }

  void enforce() {
    if (syscall(SYS_landlock_restrict_self, ruleset_.get(), 0) != 0)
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
  LandlockRuleset ruleset(LANDLOCK_ACCESS_FS_MAKE_BLOCK | LANDLOCK_ACCESS_FS_REFER);
  ruleset.grant_everywhere(LANDLOCK_ACCESS_FS_REFER);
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
  ruleset.grant_everywhere(LANDLOCK_ACCESS_FS_READ_DIR);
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
