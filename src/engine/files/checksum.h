#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/files/path_handle.h"
#include "support/digest.h"
#include "support/function_ref.h"

namespace bunraku::engine {

using ByteSink = FunctionRef<void(std::string_view)>;

/// Passes on a whole file, a piece at a time. `name` is for messages.
void read_pieces(int fd, std::string_view name, ByteSink sink);

/// A value of a file's `checksum` attribute.
struct ChecksumKind {
  std::string_view name;
  /// None for mtime, ctime and none.
  std::optional<Digest::Algorithm> algorithm;
  size_t hex_length = 0;
  /// Whether only the first 512 bytes count.
  bool lite = false;

  /// Null for an unknown name.
  static const ChecksumKind* named(std::string_view name);
  bool is_time() const { return name.ends_with("time"); }
  /// Whether `value` has the form of such a checksum.
  bool accepts(std::string_view value) const;
};

struct Checksum {
  const ChecksumKind* kind;
  std::string value;

  /// "{sha256}9f86...".
  std::string text() const;
  /// Whether a file with this checksum needs no new contents. For times, it is enough not to be older.
  bool satisfies(const Checksum& wanted) const;
};

/// The digest that `text` wholly is, such as "{md5}" and 32 hexadecimal digits; nothing for any other text.
std::optional<Checksum> parse_digest(std::string_view text);

/// Of bytes that come in pieces. For a kind that is no digest, the value is empty.
class Checksummer {
 public:
  explicit Checksummer(const ChecksumKind& kind);
  void update(std::string_view bytes);
  Checksum finish();

 private:
  const ChecksumKind& kind_;
  std::optional<Digest> digest_;
  size_t room_;
};

Checksum checksum_of_file(const ChecksumKind& kind, const PathHandle& handle, const FileStatus& status);

}  // namespace bunraku::engine
