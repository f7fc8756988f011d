#include "support/disk_cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "support/error.h"
#include "support/input_log.h"
#include "support/log.h"
#include "support/packing.h"

namespace bunraku {
namespace {

/// An entry is this line, a checksum of the rest, the key with its length, and the value.
constexpr std::string_view kEntryFormat = "bunraku cache 1\n";
constexpr size_t kEntryHeaderSize = kEntryFormat.size() + sizeof(uint64_t);
constexpr std::string_view kEntryPrefix = "entry-";
constexpr std::string_view kSubdirectoryPrefix = "only-";
constexpr mode_t kOthersRights = S_IRWXG | S_IRWXO;
constexpr int kCacheDirectoryFlags = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;

/// It need not resist forgery, since keys are compared whole and only the owner writes.
uint64_t quick_checksum(std::string_view bytes) { return std::hash<std::string_view>()(bytes); }

std::string cache_entry_name(std::string_view key) {
  return fmt::format("{}{:016x}", kEntryPrefix, quick_checksum(key));
}

struct CacheFile {
  std::string name;
  size_t size;
  std::pair<time_t, long> used;
};

/// The names with this prefix, the longest unused first. All goes through the descriptor, because another user may be
/// able to rename the directories above.
std::vector<CacheFile> list_cache_files(int directory, std::string_view prefix) {
  std::vector<CacheFile> files;
  const int own = openat(directory, ".", kCacheDirectoryFlags);
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(own >= 0 ? fdopendir(own) : nullptr, closedir);
  while (const dirent* entry = listing ? readdir(listing.get()) : nullptr) {
    struct stat status{};
    if (!std::string_view(entry->d_name).starts_with(prefix)) continue;
    if (fstatat(directory, entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0) continue;
    files.push_back({entry->d_name, static_cast<size_t>(status.st_size),
                     std::max(std::pair(status.st_atim.tv_sec, status.st_atim.tv_nsec),
                              std::pair(status.st_mtim.tv_sec, status.st_mtim.tv_nsec))});
  }
  std::ranges::sort(files, {}, &CacheFile::used);
  return files;
}

void remove_oldest_subdirectories(int parent, size_t kept) {
  const std::vector<CacheFile> all = list_cache_files(parent, kSubdirectoryPrefix);
  for (size_t i = 0; i + kept < all.size(); ++i) {
    const Descriptor directory(openat(parent, all[i].name.c_str(), kCacheDirectoryFlags));
    for (const CacheFile& file : list_cache_files(directory.get(), "")) unlinkat(directory.get(), file.name.c_str(), 0);
    unlinkat(parent, all[i].name.c_str(), AT_REMOVEDIR);
  }
}

bool is_private_to(uid_t user, const struct stat& status) {
  return status.st_uid == user && (status.st_mode & kOthersRights) == 0;
}

}  // namespace

Descriptor DiskCache::open_directory(const std::string& path) {
  // A cache changes no result.
  const InputLog::Use unlogged(nullptr);
  Descriptor directory(open(path.c_str(), kCacheDirectoryFlags));
  try {
    if (!directory && errno == ENOENT) {
      make_directories(path, S_IRWXU);
      directory = Descriptor(open(path.c_str(), kCacheDirectoryFlags));
    }
    if (!directory) throw system_failure("open", path);
    if (is_private_to(geteuid(), open_file_status(directory.get(), "examine", path))) return directory;
    log::debug(fmt::format("Not using the cache {}: it is another user's, or open to others", path));
  } catch (const Error& error) {
    log::debug(fmt::format("Not using the cache: {}", error.message()));
  }
  return Descriptor();
}

Descriptor DiskCache::open_for_account(const Descriptor& parent, std::string_view name, uid_t user, gid_t group) {
  if (!parent || name.find('/') != std::string_view::npos) return Descriptor();
  const std::string entry = fmt::format("{}{}", kSubdirectoryPrefix, name);
  if (!has_subdirectory(parent, name)) {
    remove_oldest_subdirectories(parent.get(), kMostSubdirectories - 1);
    mkdirat(parent.get(), entry.c_str(), S_IRWXU);
  }
  Descriptor directory(openat(parent.get(), entry.c_str(), kCacheDirectoryFlags));
  if (!directory || fchown(directory.get(), user, group) != 0) return Descriptor();
  return directory;
}

bool DiskCache::has_subdirectory(const Descriptor& parent, std::string_view name) {
  return parent && faccessat(parent.get(), fmt::format("{}{}", kSubdirectoryPrefix, name).c_str(), F_OK, 0) == 0;
}

DiskCache::DiskCache(Descriptor directory, size_t capacity) : directory_(std::move(directory)), capacity_(capacity) {
  if (struct stat status{}; directory_ && fstat(directory_.get(), &status) == 0) owner_ = status.st_uid;
}

std::optional<std::string> DiskCache::find(std::string_view key) const {
  if (!directory_) return std::nullopt;
  const Descriptor file(
      openat(directory_.get(), cache_entry_name(key).c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0 || !is_private_to(owner_, status)) return std::nullopt;
  const auto size = static_cast<size_t>(status.st_size);
  const size_t value_start = kEntryHeaderSize + sizeof(uint32_t) + key.size();
  if (size < value_start || size > capacity_) return std::nullopt;

  std::string bytes(size, '\0');
  if (TEMP_FAILURE_RETRY(read(file.get(), bytes.data(), size)) != status.st_size) return std::nullopt;
  const std::string_view body = std::string_view(bytes).substr(kEntryHeaderSize);
  if (!bytes.starts_with(std::string(kEntryFormat) + packed(quick_checksum(body), static_cast<uint32_t>(key.size()))) ||
      !body.substr(sizeof(uint32_t)).starts_with(key)) {
    return std::nullopt;
  }
  bytes.erase(0, value_start);
  return bytes;
}

// There is no sync: what a power cut leaves fails its checksum.
void DiskCache::store(std::string_view key, std::string_view value) {
  if (!directory_ || key.size() + value.size() > capacity_ / 8) return;
  const std::string body = packed(key).append(value);
  const std::string bytes = std::string(kEntryFormat) + packed(quick_checksum(body)) + body;
  if (bytes.size() > allowance_) prune();
  allowance_ -= std::min(allowance_, bytes.size());

  const std::string name = cache_entry_name(key);
  // A draft that a killed process left must not stop the others.
  const std::string draft = fmt::format("{}.{}", name, getpid());
  const Descriptor file(
      openat(directory_.get(), draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (!file || write(file.get(), bytes.data(), bytes.size()) != static_cast<ssize_t>(bytes.size()) ||
      renameat(directory_.get(), draft.c_str(), directory_.get(), name.c_str()) != 0) {
    unlinkat(directory_.get(), draft.c_str(), 0);
  }
}

void DiskCache::prune() {
  allowance_ = capacity_ / 4;
  const std::vector<CacheFile> files = list_cache_files(directory_.get(), kEntryPrefix);
  size_t total = allowance_;
  for (const CacheFile& file : files) total += file.size;
  for (const CacheFile& file : files) {
    if (total <= capacity_) break;
    unlinkat(directory_.get(), file.name.c_str(), 0);
    total -= file.size;
  }
}

}  // namespace bunraku
