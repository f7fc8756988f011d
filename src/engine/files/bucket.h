#pragma once

#include <ctime>
#include <string>
#include <string_view>
#include <vector>

#include "engine/files/checksum.h"

namespace bunraku::engine {

/// A local filebucket, in Puppet's layout: contents are kept by their digest, with the paths that have held them.
class Bucket {
 public:
  struct Item {
    std::string path;
    time_t time;
    std::string digest;
  };

  /// `algorithm` is the setting `digest_algorithm`.
  Bucket(std::string_view directory, std::string_view algorithm);

  /// Keeps the contents of a regular file, and returns their digest.
  std::string store(const PathHandle& file) const;
  /// The same for contents that came from elsewhere.
  std::string store_contents(std::string_view contents) const;
  /// Beside the contents are lists, such as "paths". Any number of processes may add to one at once.
  void add_to_list(std::string_view digest, std::string_view list, std::string_view line) const;
  bool list_has(std::string_view digest, std::string_view list, std::string_view line) const;
  /// The file that holds the contents. Throws Error if there is none.
  std::string contents_path(std::string_view digest) const;
  void read(std::string_view digest, ByteSink sink) const;
  /// By path, then by time.
  std::vector<Item> list() const;

 private:
  std::string directory_of(std::string_view digest) const;

  std::string directory_;
  const ChecksumKind* kind_;
};

}  // namespace bunraku::engine
