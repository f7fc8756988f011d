#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "transport/connection.h"

// Both directions follow a link that `source` names, and leave out the links and devices inside a directory. They throw
// Error, and then leave `destination` as it was.
namespace bunraku::transport {

/// Copies a file or a directory to a node, with its permissions but for writing by others. A file replaces a file.
void upload(const ConnectionOptions& options, const std::string& node, const std::string& source,
            const std::string& destination);
/// Copies a file or a directory from a node to `destination`, which must not exist, for our user alone to read.
void download(const ConnectionOptions& options, const std::string& node, const std::string& source,
              const std::string& destination);

struct ArchiveEntry {
  std::string path;
  std::string source;
  mode_t mode = 0;  ///< With the type: a regular file or a directory.
  int64_t size = 0;
};

/// Sends files to a script's `unpack`.
void send_archive(Channel& channel, const std::vector<ArchiveEntry>& entries);

}  // namespace bunraku::transport
