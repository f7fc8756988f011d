#pragma once

#include <cstdint>
#include <string>

#include "server/front/connection.h"

namespace bunraku::server {

/// A line for each request, in the combined log format with the milliseconds added. Of a query it shows only the
/// environment, since the rest may hold facts.
class AccessLog {
 public:
  /// A file, `console` for standard output, or `none`. Throws Error if it cannot be opened.
  explicit AccessLog(std::string destination);

  void write(const Connection& connection, const Request& request, int status, uint64_t bytes, double seconds);
  /// Begins a new file if the old one has been rotated away.
  void follow_rotation();

 private:
  std::string destination_;
  Descriptor file_;
};

}  // namespace bunraku::server
