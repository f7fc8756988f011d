#pragma once

#include "client/server_files.h"
#include "engine/files/bucket.h"

namespace bunraku::remote {

/// A filebucket on this machine or on the server, for the command of that name. Failures throw Error.
class Filebucket {
 public:
  /// The server's, unless there is a `directory`. `settings` must outlive it.
  Filebucket(const Settings& settings, const std::optional<std::string>& directory);

  /// Returns the digest.
  std::string back_up(const std::string& path) const;
  void read(std::string_view digest, engine::ByteSink sink) const;
  /// A file that exists keeps its owner and mode. A new one is private, since nothing says who could read the old.
  void restore(const std::string& path, std::string_view digest) const;
  /// Each side is a file's path, or else a digest.
  std::string diff(const std::string& from, const std::string& to) const;
  std::vector<engine::Bucket::Item> list() const;

 private:
  const Settings& settings_;
  std::optional<engine::Bucket> local_;
  std::unique_ptr<OwnServerFiles> server_;
};

}  // namespace bunraku::remote
