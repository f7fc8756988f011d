#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/clock.h"
#include "support/file_stamp.h"

namespace bunraku {
class Settings;
}

namespace bunraku::server {

/// 256 random bits, in hexadecimal.
std::string new_token();
std::string token_digest(std::string_view token);
/// In a time that does not depend on where they differ.
bool is_same_digest(std::string_view one, std::string_view other);

/// The tokens that open a server's console. Their digests are in a file beside the server's keys, and not in the store,
/// where module code could add one.
class ConsoleTokens {
 public:
  struct Entry {
    std::string name;
    std::string digest;
    EpochMillis issued = 0;
    EpochMillis expires = 0;  ///< 0 for never.

    bool has_expired() const { return expires != 0 && expires <= epoch_millis(); }
  };

  /// `settings` must outlive it.
  explicit ConsoleTokens(const Settings& settings) : settings_(settings), path_(path(settings)) {}

  static std::string path(const Settings& settings);
  static void make_directory(const Settings& settings);
  /// Throws Error for a file that is damaged or of another version. `name` is for that message.
  static std::vector<Entry> parse(std::string_view text, const std::string& name);

  // These throw Error.
  std::vector<Entry> list() const;
  /// Returns the token, which is kept nowhere. `seconds` is 0 for one that never expires.
  std::string issue(const std::string& name, int64_t seconds) const;
  void revoke(const std::string& name) const;

  /// By the file as it is now. While that cannot be read, no token is good.
  bool accepts(std::string_view token);

 private:
  void write(const std::vector<Entry>& entries) const;

  const Settings& settings_;
  std::string path_;
  std::optional<FileStamp> stamp_;
  std::vector<Entry> entries_;
};

}  // namespace bunraku::server
