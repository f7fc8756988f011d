#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/files/checksum.h"

namespace bunraku::engine {

/// What a `source` names: something on this machine, or a file on a web server.
struct SourceFile {
  Run* run = nullptr;
  /// An absolute path, or for a remote file its URL.
  std::string location;
  bool remote = false;
  /// How a local path was resolved.
  LinkRules links;
  FileStatus status{};
  std::string link_target;
  /// The best that a web server's headers offer.
  std::optional<Checksum> stated_checksum;

  bool is_file() const { return S_ISREG(status.st_mode); }
  /// For a local one. Throws Error if it has gone.
  Place place() const;
};

struct SourceOptions {
  bool follow_links = false;
  /// The kind of checksum to ask a web server for first.
  const ChecksumKind* checksum = nullptr;
};

/// Why `source` is neither an absolute path nor a URL that we can fetch; nothing if it is one.
std::optional<std::string> source_fault(std::string_view source);

/// Nothing if the source does not exist.
std::optional<SourceFile> find_source(Run& run, std::string_view source, const SourceOptions& options);
/// What is at `relative_path` in a local folder.
SourceFile source_below(const SourceFile& folder, std::string_view relative_path, const FileStatus& status);

void read_source_file(const SourceFile& file, ByteSink sink);

}  // namespace bunraku::engine
