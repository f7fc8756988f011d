#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/files/source.h"
#include "engine/files/tree.h"

namespace bunraku::engine {

/// A Puppet server, as file resources see it. Failures throw Error.
class FileServer {
 public:
  struct Entry {
    std::string relative_path;
    SourceFile file;
  };
  struct Tree {
    SourceFile root;
    std::vector<Entry> entries;
  };

  virtual ~FileServer() = default;

  // `source` is a puppet: URL. Each gives nothing if there is no such file.
  virtual std::optional<SourceFile> find(std::string_view source, const SourceOptions& options) = 0;
  virtual std::optional<Tree> list(std::string_view source, const SourceOptions& options, const TreeOptions& tree) = 0;
  /// For a file that one of those gave.
  virtual void read(const SourceFile& file, ByteSink sink) = 0;

  /// Which server's filebucket is meant. Either part may be empty, for the usual one.
  struct BucketAddress {
    std::string host;
    std::string port;
  };
  /// Keeps the contents of a regular file, and returns their digest.
  virtual std::string store_in_bucket(const BucketAddress& bucket, const PathHandle& file) = 0;
  /// Throws Error, after the last piece, if the bytes do not have that digest.
  virtual void read_from_bucket(const BucketAddress& bucket, std::string_view digest, ByteSink sink) = 0;
};

}  // namespace bunraku::engine
