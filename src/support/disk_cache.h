#pragma once

#include <sys/types.h>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "support/files.h"

namespace bunraku {

/// Keeps what is costly to work out again, in a directory with a file for each key. Any number of processes may share
/// one, and anything in it may be deleted at any time.
///
/// A key must hold all that its value depends on. An entry holds its whole key and a checksum, and one that is damaged,
/// or that another user could have written, counts as absent. Nothing here throws: a cache that fails is only empty.
class DiskCache {
 public:
  static constexpr size_t kCapacity = size_t{64} << 20;
  /// Of the caches that `open_for_account` makes within one.
  static constexpr size_t kMostSubdirectories = 100;

  /// Makes the directory if need be. Closed unless it is this user's, is no link, and nobody else may enter it.
  static Descriptor open_directory(const std::string& path);
  /// For root: a cache of an account's own within one of `open_directory`. The account has no path to it, so only a
  /// process that is given the descriptor can use it. The caches that were written longest ago make room.
  static Descriptor open_for_account(const Descriptor& parent, std::string_view name, uid_t user, gid_t group);
  /// Whether `open_for_account` has made that one.
  static bool has_subdirectory(const Descriptor& parent, std::string_view name);

  /// When entries come to more than `capacity` bytes, those that were used longest ago are removed.
  explicit DiskCache(Descriptor directory, size_t capacity = kCapacity);

  bool is_open() const { return static_cast<bool>(directory_); }
  std::optional<std::string> find(std::string_view key) const;
  /// An entry of more than an eighth of the capacity is not kept.
  void store(std::string_view key, std::string_view value);

 private:
  void prune();

  Descriptor directory_;
  uid_t owner_ = 0;
  size_t capacity_;
  size_t allowance_ = 0;  ///< How much this process may write before it measures the directory again.
};

}  // namespace bunraku
