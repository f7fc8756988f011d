#pragma once

#include <functional>
#include <optional>

#include "engine/files/checksum.h"

namespace bunraku::engine {

/// The bytes that a file should hold. They are read a piece at a time, and digested only when a message needs that.
class Content {
 public:
  using Producer = std::function<void(ByteSink)>;

  /// `stated` is a checksum that is known without reading them. Files are then compared with it, and the bytes must
  /// have it.
  Content(Producer produce, const ChecksumKind& kind, std::optional<Checksum> stated = {});

  /// For a web page with no date or checksum, which may differ from one request to the next. Its checksum is that of
  /// the last reading.
  static Content changeable(Producer produce, const ChecksumKind& kind);

  const ChecksumKind& kind() const { return kind_; }
  const Checksum& checksum();
  /// Throws Error, after the last piece, if they do not have the checksum that they had before or were said to have.
  void read(ByteSink sink);
  /// Whether a regular file needs no new contents.
  bool is_held_by(const PathHandle& file, const FileStatus& status);

 private:
  Producer produce_;
  const ChecksumKind& kind_;
  std::optional<Checksum> checksum_;
  bool changeable_ = false;
};

}  // namespace bunraku::engine
