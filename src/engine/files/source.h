#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/files/checksum.h"
#include "engine/files/tree.h"
#include "support/path_redirect.h"

namespace bunraku::engine {

class FileServer;

/// What a `source` names: something on this machine or on a Puppet server, or a file on a web server.
struct SourceFile {
  Run* run = nullptr;
  /// An absolute path, or for what is on a server its URL.
  std::string location;
  /// On a web server.
  bool remote = false;
  /// How a local path was resolved.
  LinkRules links;
  /// For a local one that a deploy may move: what finds it then.
  PathRedirect::Map* version = nullptr;
  FileStatus status{};
  std::string link_target;
  /// What a Puppet server says, or the best that a web server's headers offer.
  std::optional<Checksum> stated_checksum;
  /// The Puppet server that holds it, if one does.
  FileServer* server = nullptr;
  /// In a static catalog: where the server keeps this very version.
  std::string content_uri;

  bool is_file() const { return S_ISREG(status.st_mode); }
  /// For a local one. Throws Error if it has gone.
  PathHandle handle() const;
};

struct SourceOptions {
  bool follow_links = false;
  /// The kind of checksum to ask a server for first.
  const ChecksumKind* checksum = nullptr;
  /// Whether a web server's ETag comes before that, if it has the form of a digest.
  bool trusts_etag = false;
  /// These two are for a Puppet server: the file resource's `source_permissions`, and its title.
  std::string_view permissions = "ignore";
  std::string_view title;
};

struct SourceUrl {
  std::string scheme;
  std::string_view server;
  std::string_view path;
};

/// A path counts as a file: URL. Neither kind has escapes: "%20" is three characters, as in Puppet.
SourceUrl split_source(std::string_view source);
/// The Puppet server to ask for `source`; null if it is anywhere else.
FileServer* server_for_source(Run& run, std::string_view source);

/// Why `source` is neither an absolute path nor a URL that we can fetch; nothing if it is one.
std::optional<std::string> invalid_source_reason(std::string_view source);

/// Nothing if the source does not exist.
std::optional<SourceFile> find_source(Run& run, std::string_view source, const SourceOptions& options);
/// Everything below a local directory. The link rules are its own.
std::vector<TreeEntry> list_below(const SourceFile& directory, TreeOptions options);
/// What is at `relative_path` in a local directory.
SourceFile source_below(const SourceFile& directory, std::string_view relative_path, const FileStatus& status);

void read_source_file(const SourceFile& file, ByteSink sink);

}  // namespace bunraku::engine
